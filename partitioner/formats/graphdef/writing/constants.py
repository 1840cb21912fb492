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
from partitioner.ir.types import Dims

_SEPARATORS = str.maketrans("[](),", "     ")
_SPACED_SIGN = re.compile(r"-\s+")
_STRING = re.compile(STRING)
_BOOLEANS = {"true": 1, "false": 0}
_TRUTH = bytes(map(bool, range(256)))
_FLOAT8 = {
    "f8E5M2": (2, 15, 0x7B),
    "f8E4M3FN": (3, 7, 0x7E),
    "f8E4M3FNUZ": (3, 8, 0x7F),
    "f8E4M3B11FNUZ": (3, 11, 0x7F),
    "f8E5M2FNUZ": (2, 16, 0x7F),
}
"""The bits of the fraction, the exponent's bias, and the encoding of the greatest number."""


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
    if spelling == "bf16":
        return _rounded(value, 7, 127, 0x7F80, 0x8000).to_bytes(2, "little")
    if spelling in _FLOAT8:
        fraction, bias, greatest = _FLOAT8[spelling]
        has_no_negative_zero = spelling.endswith("UZ")
        # Past the greatest number comes infinity, or NaN in the types that have none.
        bits = _rounded(value, fraction, bias, greatest + 1, 0x80)
        is_zero = abs(value) < 1 and bits == 0x80
        return bytes([0 if is_zero and has_no_negative_zero else bits])
    layout = {"f16": "<e", "f32": "<f", "f64": "<d"}[spelling]
    try:
        return struct.pack(layout, value)
    except OverflowError:
        return struct.pack(layout, math.copysign(math.inf, value))


def _rounded(value: float, fraction: int, bias: int, overflow: int, sign: int) -> int:
    bits = overflow if value else 0
    if value and math.isfinite(value):
        exponent = max(math.frexp(value)[1] - 1, 1 - bias)
        steps = round(math.ldexp(abs(value), fraction - exponent))
        bits = min(((exponent + bias - 1) << fraction) + steps, overflow)
    return bits | sign if math.copysign(1, value) < 0 else bits
