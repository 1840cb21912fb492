"""Writes attributes as MLIR text."""

from collections.abc import Mapping

from partitioner.formats.mlir.scanner import BARE_ID
from partitioner.ir import Attr, Attrs, Type
from partitioner.ir.attributes import Dense, Opaque, Scalar, Shape, Symbol, Unit
from partitioner.ir.literals import float_literal, string_literal


def name_text(name: str) -> str:
    return name if BARE_ID.fullmatch(name) else string_literal(name)


def dictionary_text(attrs: Mapping[str, Attr]) -> str:
    entries = [
        name_text(name)
        if isinstance(value, Unit)
        else f"{name_text(name)} = {attribute_text(value)}"
        for name, value in attrs.items()
    ]
    return "{" + ", ".join(entries) + "}"


def attribute_text(value: Attr) -> str:
    match value:
        case str() | bytes():
            return string_literal(value)
        case bool():
            return "true" if value else "false"
        case int():
            return f"{value} : i64"
        case float():
            return f"{float_literal(value, 'f32')} : f32"
        case Dense():
            return f"dense<{value.literal}> : {value.type.text}"
        case tuple():
            items = [str(each) if type(each) is int else attribute_text(each) for each in value]
            return f"[{', '.join(items)}]"
        case Attrs():
            return dictionary_text(value)
        case Type() | Opaque():
            return value.text
        case Scalar():
            return f"{value.literal} : {value.type.text}"
        case Shape(None):
            return "#tf_type.shape<*>"
        case Shape():
            return f"#tf_type.shape<{'x'.join('?' if d < 0 else str(d) for d in value.dims or ())}>"
        case Symbol(name, None):
            return f"@{name_text(name)}"
        case Symbol():
            return f"#tf_type.func<@{name_text(value.name)}, {dictionary_text(value.attrs or {})}>"
        case Unit():
            return "unit"
