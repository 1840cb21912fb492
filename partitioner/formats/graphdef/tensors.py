"""A TensorProto as a constant. However it spells its elements, the literal is the same."""

import array
import math
from collections.abc import Sequence
from typing import Any

from partitioner.diagnostics import GraphError
from partitioner.formats.graphdef.dtypes import DTYPES, DType, element_type
from partitioner.formats.mlir.attribute_parser import parse_type
from partitioner.ir import Type
from partitioner.ir.attributes import Dense, Opaque
from partitioner.ir.literals import (
    DEEPEST_LIST,
    dense_from_bytes,
    nested_literal,
    string_literal,
)
from partitioner.ir.packing import WIDTHS, canonical, splat_or_all
from partitioner.ir.types import DYNAMIC, STRING, Dims, tensor_type

PROTO_OPENING = '#tf_type<tensor_proto : "0x'
PROTO_PREFIX = b"tftensor$"
"""TensorFlow's form for what `dense` cannot hold: this prefix and the text proto, in hex."""

_MOST_PADDING = 1024
"""A TensorProto may leave out repeats of its last value. Past so many bytes they stay left out."""
_HIGHEST_RANK = 254


def _invalid(problem: str) -> GraphError:
    fix = "Make the tensor's dtype, shape and values agree."
    return GraphError("invalid-attribute", f"A tensor {problem}.", fix)


def dims_of(shape: Any) -> Dims | None:
    """The sizes in a TensorShapeProto."""
    if shape.unknown_rank:
        return None
    dims: list[int] = [each.size for each in shape.dim[:]]
    if len(dims) > _HIGHEST_RANK or not all(DYNAMIC <= each < 10**18 for each in dims):
        fix = f"Give at most {_HIGHEST_RANK} sizes, with -1 for an unknown one."
        raise GraphError("invalid-attribute", "A shape has impossible sizes.", fix)
    return tuple(dims)


def constant_type(constant: Dense | Opaque) -> Type:
    if isinstance(constant, Dense):
        return constant.type
    return parse_type(constant.text.rpartition("> : ")[2])


def read_tensor(tensor: Any) -> Dense | Opaque:
    type = tensor_type(element_type(tensor.dtype), dims_of(tensor.tensor_shape))
    if not type.is_static or type.is_ref:
        raise _invalid(f"has the type {type}, which no constant can have")
    size, dtype = math.prod(type.shape or ()), DTYPES[tensor.dtype]
    literal = None
    if dtype.field:
        literal = _numbers(tensor, dtype, type, size)
    elif type.element is STRING and not tensor.tensor_content:
        literal = _strings(tensor.string_val, type, size)
    if literal is not None:
        return Dense(literal, type)
    from google.protobuf import text_format

    text = PROTO_PREFIX + text_format.MessageToString(tensor, as_one_line=True).encode()
    return Opaque(f'{PROTO_OPENING}{text.hex().upper()}"> : {type.text}')


def _strings(values: Sequence[bytes], type: Type, size: int) -> str | None:
    if len(values) > size:
        raise _invalid(f"of {type} has {len(values)} values")
    if len(set(values)) <= 1:
        return string_literal(values[0] if values else b"") if size else ""
    padding = (size - len(values)) * (1 + len(values[-1]))
    if padding > _MOST_PADDING or len(type.shape or ()) > DEEPEST_LIST:
        return None
    items = [string_literal(each) for each in values]
    return nested_literal(items + items[-1:] * (size - len(items)), type)


def _numbers(tensor: Any, dtype: DType, type: Type, size: int) -> str | None:
    width = WIDTHS[type.dtype]
    data = tensor.tensor_content
    if data and len(data) != size * width:
        raise _invalid(f"of {type} needs {size * width} bytes and has {len(data)}")
    if not data:
        try:
            data = array.array(dtype.code, getattr(tensor, dtype.field)).tobytes()
        except OverflowError:
            raise _invalid(f"of {type} has a value that is out of range") from None
        if len(data) > size * width or len(data) % width:
            raise _invalid(f"of {type} has {len(data) * dtype.parts // width} values")
    data = splat_or_all(canonical(data, type.dtype), type.dtype) or bytes(width)
    if len(data) > width:
        if size * width - len(data) > _MOST_PADDING:
            return None
        data += data[-width:] * (size - len(data) // width)
    return dense_from_bytes(data, type).literal
