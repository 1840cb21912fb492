"""An attribute of the IR as an AttrValue."""

import struct
from collections.abc import Mapping
from typing import Any

from partitioner.diagnostics import GraphError, quote
from partitioner.formats.graphdef.attributes import PLACEHOLDER_OPENING
from partitioner.formats.graphdef.dtypes import number_of
from partitioner.formats.graphdef.tensors import PROTO_OPENING
from partitioner.formats.graphdef.writing.constants import (
    fill_from_literal,
    fill_from_proto,
    fill_shape,
    unwritable,
)
from partitioner.formats.mlir.scanner import Scanner
from partitioner.ir import Attr, Type
from partitioner.ir.attributes import UNIT, Dense, Opaque, Scalar, Shape, Symbol, string_bytes
from partitioner.ir.literals import integer_value
from partitioner.ir.packing import pack_float

_FLOAT_LAYOUTS = {"f16": "<e", "bf16": "<f", "f32": "<f", "f64": "<d"}
_FIX = "Remove it, or use a number, a string, a dtype, a shape, a tensor, a function or a list."


def dtype_number(type: Type) -> int:
    number = number_of(type)
    if number is None:
        raise unwritable(f"TensorFlow has no dtype for {type}.", "Use one of its dtypes.")
    return number


def fill_attributes(target: Any, attrs: Mapping[str, Attr]) -> None:
    """`target` is a map from names to AttrValues."""
    for name, value in attrs.items():
        try:
            _fill(target[name], value)
        except GraphError as error:
            diagnostic = error.diagnostics[0]
            diagnostic.message = f"In the attribute {quote(name)}: {diagnostic.message}"
            raise


def _fill(target: Any, value: Attr) -> None:
    if isinstance(value, tuple):
        target.list.SetInParent()
        for each in value:
            if (plain := _plain(each)) is not None:
                getattr(target.list, plain[0]).append(plain[1])
            else:
                _fill_message(getattr(target.list, _field(each)).add(), each)
        if len(target.list.ListFields()) > 1:
            raise unwritable("A list mixes kinds of values.", "Keep one kind.")
    elif isinstance(value, Opaque) and value.text.startswith(PLACEHOLDER_OPENING):
        target.placeholder = Scanner(value.text[len(PLACEHOLDER_OPENING) :]).name()
    elif (plain := _plain(value)) is not None:
        setattr(target, *plain)
    elif value != UNIT:
        _fill_message(getattr(target, _field(value)), value)


def _plain(value: Attr) -> tuple[str, Any] | None:
    """The field and its content, for a value that is no message."""
    if isinstance(value, Scalar):
        value = _number(value)
    if isinstance(value, bool):
        return "b", value
    if isinstance(value, int):
        if not -(1 << 63) <= value < 1 << 63:
            raise unwritable("A GraphDef's integers have 64 bits and a sign.", _FIX)
        return "i", value
    if isinstance(value, float):
        return "f", struct.unpack("<f", pack_float(value, "f32"))[0]
    if isinstance(value, str | bytes):
        return "s", string_bytes(value)
    return ("type", dtype_number(value)) if isinstance(value, Type) else None


def _number(scalar: Scalar) -> int | float:
    literal, dtype = scalar.literal, scalar.type.dtype
    if not scalar.type.is_float:
        return integer_value(literal)
    if "x" not in literal:
        return float(literal)
    if dtype not in _FLOAT_LAYOUTS:
        raise unwritable(f"A GraphDef has no number of the type {scalar.type}.", _FIX)
    layout = _FLOAT_LAYOUTS[dtype]
    bits = integer_value(literal) << (16 if dtype == "bf16" else 0)
    return float(struct.unpack(layout, bits.to_bytes(struct.calcsize(layout), "little"))[0])


def _field(value: Attr) -> str:
    if isinstance(value, Shape):
        return "shape"
    if isinstance(value, Symbol):
        return "func"
    if isinstance(value, Dense) or (
        isinstance(value, Opaque) and value.text.startswith(PROTO_OPENING)
    ):
        return "tensor"
    raise unwritable("A GraphDef has no such kind of value.", _FIX)


def _fill_message(target: Any, value: Attr) -> None:
    if isinstance(value, Shape):
        fill_shape(target, value.dims)
    elif isinstance(value, Symbol):
        target.SetInParent()
        target.name = value.name
        fill_attributes(target.attr, value.attrs or {})
    elif isinstance(value, Dense):
        fill_from_literal(target, value)
    elif isinstance(value, Opaque):
        fill_from_proto(target, value)
