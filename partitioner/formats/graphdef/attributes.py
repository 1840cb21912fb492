"""An AttrValue as an attribute of the IR."""

from collections.abc import Callable, Mapping
from typing import Any

from partitioner.diagnostics import GraphError, quote
from partitioner.formats.graphdef.dtypes import element_type
from partitioner.formats.graphdef.tensors import dims_of, read_tensor
from partitioner.formats.mlir.attribute_parser import float_attr
from partitioner.ir import Attr, Type, attrs_of
from partitioner.ir.attributes import UNIT, Dense, Opaque, Scalar, Shape, Symbol, string_attr
from partitioner.ir.literals import shortest_float32, string_literal
from partitioner.ir.types import F32

PLACEHOLDER_OPENING = "#tf_type.placeholder<"


def read_attribute(name: str, value: Any) -> Attr:
    """An empty AttrValue is `UNIT`."""
    try:
        if not name:
            raise GraphError("invalid-attribute", "It has no name.", "Name it.")
        field = value.WhichOneof("value")
        return _READERS[field](getattr(value, field)) if field else UNIT
    except GraphError as error:
        diagnostic = error.diagnostics[0]
        diagnostic.message = f"In the attribute {quote(name)}: {diagnostic.message}"
        raise


def read_attributes(values: Mapping[str, Any]) -> dict[str, Attr]:
    return {name: read_attribute(name, values[name]) for name in sorted(values)}


def _list(values: Any) -> Attr:
    fields = values.ListFields()
    if len(fields) > 1:
        raise GraphError("invalid-attribute", "A list mixes kinds of values.", "Keep one kind.")
    return tuple([_READERS[field.name](each) for field, items in fields for each in items[:]])


def _function(function: Any) -> Attr:
    attrs = attrs_of(read_attributes(function.attr)) if function.attr else None
    return Symbol(function.name, attrs)


_READERS: dict[str, Callable[[Any], Attr]] = {
    "s": string_attr,
    "i": int,
    "f": lambda value: float_attr(shortest_float32(value), F32),
    "b": bool,
    "type": element_type,
    "shape": lambda shape: Shape(dims_of(shape)),
    "tensor": read_tensor,
    "list": _list,
    "func": _function,
    "placeholder": lambda name: Opaque(f"{PLACEHOLDER_OPENING}{string_literal(name)}>"),
}

_CLASSES: dict[str, tuple[type, ...]] = {
    "string": (str, bytes),
    "int": (int,),
    "float": (float, Scalar),
    "bool": (bool,),
    "type": (Type,),
    "shape": (Shape,),
    "tensor": (Dense, Opaque),
    "func": (Symbol,),
}


def has_kind(value: Attr, kind: str) -> bool:
    """Whether the value is what an OpDef means by `int`, `list(type)` and so on."""
    if kind.startswith("list("):
        return isinstance(value, tuple) and (not value or has_kind(value[0], kind[5:-1]))
    if isinstance(value, Opaque) and value.text.startswith(PLACEHOLDER_OPENING):
        return False
    return kind not in _CLASSES or type(value) in _CLASSES[kind]
