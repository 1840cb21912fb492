"""Attributes as JSON: plain values for the common ones, and tagged objects for the rest."""

import base64
import json
from collections.abc import Mapping
from typing import Any

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, tf
from partitioner.dialects.op_table import op_info
from partitioner.formats.json_graph.tensors import (
    LARGEST_EXACT,
    decode_number,
    decode_tensor,
    encode_scalar,
    encode_tensor,
    unreadable,
)
from partitioner.formats.mlir.attribute_parser import (
    float_attr,
    integer_attr,
    parse_attribute,
    parse_type,
)
from partitioner.formats.mlir.attribute_text import attribute_text
from partitioner.ir import NO_ATTRS, Attr, Attrs, Type, attrs_of
from partitioner.ir.attributes import (
    PROPERTIES,
    UNIT,
    Dense,
    Scalar,
    Shape,
    Symbol,
    Unit,
    string_attr,
)
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.types import DYNAMIC, F32, I64
from partitioner.ir.verifier import too_deep
from partitioner.json_keys import unique_keys

_TAGS = "bytes, dict, mlir, scalar, shape, symbol, tensor or type"


def encode_attrs(attrs: Mapping[str, Attr]) -> dict[str, Any]:
    return {name: encode_attribute(value) for name, value in attrs.items()}


def encode_attribute(value: Attr) -> Any:
    match value:
        case str() | bool() | float():
            return value
        case int():
            return value if abs(value) <= LARGEST_EXACT else {"scalar": str(value), "type": "i64"}
        case tuple():
            return [encode_attribute(each) for each in value]
        case bytes():
            return {"bytes": base64.b64encode(value).decode()}
        case Attrs():
            return {"dict": encode_attrs(value)}
        case Type():
            return {"type": value.text}
        case Unit():
            return None
        case Shape():
            return {"shape": value.dims}
        case Symbol(name, attrs):
            return {"symbol": name} | ({} if attrs is None else {"attrs": encode_attrs(attrs)})
        case Scalar() if (number := encode_scalar(value)) is not None:
            return {"scalar": number, "type": value.type.text}
        case Dense() if (elements := encode_tensor(value)) is not None:
            return {"tensor": elements, "type": value.type.text}
    return {"mlir": attribute_text(value)}


_decoder = json.JSONDecoder(object_pairs_hook=unique_keys)


def decode_attrs(raw: Any, kind: str = "", type: Type | None = None) -> Attrs:
    """The `attrs` of an op of this kind whose first result has this type.

    `raw` is bytes or a `msgspec.Raw`, which its stub calls bytes and compiled code would refuse.
    """
    try:
        entries = _decoder.decode(str(raw, "utf-8")) if raw else {}
    except ValueError as error:
        raise unreadable(f"The attributes cannot be read: {error}.", "Correct them.") from None
    if not isinstance(entries, dict) or "" in entries:
        raise unreadable(
            "`attrs` is not an object with names.", "Map each attribute's name to its value."
        )
    if kind == tf.CONST and type is not None and not isinstance(entries.get("value", {}), dict):
        entries["value"] = {"tensor": entries["value"], "type": type.text}
    info = op_info(kind)
    decoded = {}
    for name, value in entries.items():
        try:
            decoded[_text(name)] = _decode(value, 0)
        except GraphError as error:
            diagnostic = error.diagnostics[0]
            diagnostic.message = f"In the attribute {quote(name)}: {diagnostic.message}"
            raise
        # Many JSON writers spell 1.0 as 1.
        declared = info.attrs.get(name) if info is not None else None
        if declared is not None and declared.kind in ("float", "list(float)"):
            decoded[name] = _as_floats(decoded[name])
    if not isinstance(decoded.get(PROPERTIES, NO_ATTRS), Attrs):
        raise unreadable(f"`{PROPERTIES}` is no dictionary.", 'Write it as {"dict": {…}}.')
    if kind == device.REPLICATE:
        decoded["n"] = attrs_of(decoded).integer("n")
    return attrs_of(decoded)


def _as_floats(value: Attr) -> Attr:
    if isinstance(value, tuple):
        return tuple(_as_floats(each) for each in value)
    return float(value) if type(value) is int else value


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise unreadable("A name, a type or a text is no string.", "Write it as a string.")
    if not value.isascii() and any(0xD800 <= ord(each) <= 0xDFFF for each in value):
        raise unreadable("A string has half a surrogate pair.", 'Write bytes as {"bytes": base64}.')
    return value


def _decode(value: Any, depth: int) -> Attr:
    if depth >= MAX_NESTING - 1:
        raise too_deep("Attributes")
    match value:
        case str():
            return _text(value)
        case bool():
            return value
        case int():
            return integer_attr(int(decode_number(value, I64)), I64)
        case float():
            return float_attr(value, F32)
        case None:
            return UNIT
        case list():
            return tuple([_decode(each, depth + 1) for each in value])
    return _decode_tagged(value, depth + 1)


def _dictionary(entries: Any, depth: int) -> Attrs:
    if not isinstance(entries, dict) or "" in entries:
        raise unreadable("A dictionary is not an object with names.", "Map names to values.")
    return attrs_of({_text(name): _decode(each, depth) for name, each in entries.items()})


def _decode_tagged(value: dict[str, Any], depth: int) -> Attr:
    match sorted(value):
        case ["tensor", "type"]:
            return decode_tensor(value["tensor"], parse_type(_text(value["type"])))
        case ["scalar", "type"]:
            type = parse_type(_text(value["type"]))
            if type.is_tensor:
                raise unreadable(f"A scalar has the type {type}.", "Use a dtype such as i32.")
            number = decode_number(value["scalar"], type)
            return float_attr(number, type) if type.is_float else integer_attr(int(number), type)
        case ["type"]:
            return parse_type(_text(value["type"]))
        case ["symbol"]:
            return Symbol(_text(value["symbol"]))
        case ["attrs", "symbol"]:
            return Symbol(_text(value["symbol"]), _dictionary(value["attrs"], depth))
        case ["dict"]:
            return _dictionary(value["dict"], depth)
        case ["shape"]:
            return _shape(value["shape"])
        case ["bytes"]:
            try:
                return string_attr(base64.b64decode(_text(value["bytes"]), validate=True))
            except ValueError:
                raise unreadable("`bytes` is not base64.", "Encode it, with padding.") from None
        case ["mlir"]:
            return parse_attribute(_text(value["mlir"]))
    fix = f'Tag it with one of {_TAGS}; a dictionary is {{"dict": {{…}}}}.'
    raise unreadable(f"An object has the keys {quote(', '.join(value))}.", fix)


def _shape(dims: Any) -> Shape:
    if dims is None:
        return Shape(None)
    if isinstance(dims, list):
        sizes = [DYNAMIC if each is None else each for each in dims]
        if all(type(each) is int and DYNAMIC <= each < 10**18 for each in sizes):
            return Shape(tuple(sizes))
    raise unreadable("A shape is no list of sizes.", "Use -1 for an unknown size, null for a rank.")
