"""A constant as a TensorProto."""

import array
import math
import re
from typing import Any

from partitioner.diagnostics import GraphError, PartitionError
from partitioner.formats.graphdef.dtypes import DTYPES, number_of
from partitioner.formats.graphdef.proto_text import parse_text
from partitioner.formats.graphdef.tensors import PROTO_OPENING, PROTO_PREFIX
from partitioner.formats.mlir.scanner import STRING, Scanner
from partitioner.ir.attributes import Dense, Opaque
from partitioner.ir.literals import bytes_of
from partitioner.ir.packing import WIDTHS, unpack_integers
from partitioner.ir.types import Dims

_STRING = re.compile(STRING)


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
    data = bytes_of(constant)
    if len(data) > WIDTHS[type.dtype]:
        tensor.tensor_content = data
    elif dtype.field == "float8_val":
        tensor.float8_val = data
    elif dtype.field == "bool_val":
        tensor.bool_val.append(bool(data[0]))
    else:
        values = (
            unpack_integers(data, type.dtype) if type.is_integer else array.array(dtype.code, data)
        )
        getattr(tensor, dtype.field).extend(values)
