"""A constant as a TensorProto."""

import array
import functools
import math
import re
import struct
from typing import Any

from partitioner.diagnostics import GraphError, PartitionError
from partitioner.formats.graphdef.dtypes import DTYPES, DType, number_of
from partitioner.formats.graphdef.proto_text import parse_text
from partitioner.formats.graphdef.tensors import PROTO_OPENING, PROTO_PREFIX
from partitioner.formats.mlir.scanner import STRING, Scanner
from partitioner.ir.attributes import Dense, Opaque
from partitioner.ir.literals import integer_value
from partitioner.ir.tensors import numpy_dtype
from partitioner.ir.types import Dims, named_type
from partitioner.lazy import np

_SEPARATORS = str.maketrans("[](),", "     ")
_SPACED_SIGN = re.compile(r"-\s+")
_STRING = re.compile(STRING)
_BOOLEANS = {"true": 1, "false": 0}
_TRUTH = bytes(map(bool, range(256)))
_LAYOUTS = {"f16": "<e", "f32": "<f", "f64": "<d"}
"""The floats that are packed without loading NumPy."""


def unwritable(problem: str, fix: str) -> GraphError:
    """The caller puts the node's name in front of `problem`."""
    return GraphError("not-writable", problem, fix)


def fill_shape(shape: Any, dims: Dims | None) -> None:
    shape.SetInParent()
    shape.unknown_rank = dims is None
    for size in dims or ():
        shape.dim.add(size=size)


def fill_from_proto(tensor: Any, constant: Opaque) -> None:
    try:
        data = bytes.fromhex(constant.text[len(PROTO_OPENING) :].partition('"')[0])
        text = data.removeprefix(PROTO_PREFIX).decode()
        tensor.CopyFrom(parse_text("tensorflow.TensorProto", text))
    except (ValueError, PartitionError):
        raise unwritable("Its `tensor_proto` is no TensorProto.", "Correct the constant.") from None


def fill_from_literal(tensor: Any, constant: Dense) -> None:
    """Elements that are all equal are written once, as TensorFlow itself does."""
    type, literal = constant.type, constant.literal
    number = number_of(type)
    if number not in DTYPES or not (DTYPES[number].field or type.dtype == "string"):
        fix = "Give it another dtype, or spell it as a `tensor_proto`."
        raise unwritable(f"A `dense` constant of {type} has no form as a TensorProto.", fix)
    tensor.dtype = number
    fill_shape(tensor.tensor_shape, type.shape or ())
    dtype, size = DTYPES[number], math.prod(type.shape or ())
    if not size:
        return
    if type.dtype == "string":
        tensor.string_val.extend(Scanner(each).string() for each in _STRING.findall(literal))
        return
    data = bytes.fromhex(literal[3:-1]) if literal[0] == '"' else packed_elements(literal, dtype)
    data = data.translate(_TRUTH) if type.dtype == "i1" else dtype.narrowed(data)
    if len(data) > struct.calcsize(dtype.code) * dtype.parts:
        tensor.tensor_content = data
    elif dtype.field == "float8_val":
        tensor.float8_val = data
    elif dtype.field == "bool_val":
        tensor.bool_val.append(bool(data[0]))
    else:
        getattr(tensor, dtype.field).extend(array.array(dtype.code, dtype.widened(data)))


def packed_elements(literal: str, dtype: DType) -> bytes:
    items = _SPACED_SIGN.sub("-", literal).translate(_SEPARATORS).split()
    spelling = dtype.spelling.removeprefix("complex<").removesuffix(">")
    width = struct.calcsize(dtype.code)
    mask = 1 if spelling == "i1" else (1 << (dtype.bits or 8 * width)) - 1

    @functools.cache
    def pack(item: str) -> bytes:
        if "f" in spelling and "x" not in item:
            return float_bytes(float(item), spelling)
        bits = _BOOLEANS[item] if item in _BOOLEANS else integer_value(item)
        return (bits & mask).to_bytes(width, "little")

    return b"".join(map(pack, items))


def float_bytes(value: float, spelling: str) -> bytes:
    """The nearest number of a type such as `f32`, with ties to even."""
    layout = _LAYOUTS.get(spelling)
    if layout is None:
        with np.errstate(over="ignore"):
            return np.array(value).astype(numpy_dtype(named_type(spelling))).tobytes()
    try:
        return struct.pack(layout, value)
    except OverflowError:
        return struct.pack(layout, math.copysign(math.inf, value))
