"""Estimates of how much an op computes and how large a tensor is."""

import math

from partitioner.analysis.transfers import size_in_bytes
from partitioner.dialects import tf
from partitioner.ir import Operation, Type
from partitioner.ir.types import tensor_type
from partitioner.placement.groups import CONVOLUTION, MATMUL, VIEWS

_UNKNOWN_DIMENSION = 128
_UNKNOWN_ELEMENTS = 1 << 16
_UNKNOWN_DEPTH = 1024
"""The products that are summed for each result of a contraction whose shapes do not say."""
_MOST_ELEMENTS = 1 << 62
_SMALL_CONSTANT = 256
"""In elements."""


class Sizes(dict[Type, tuple[int, int]]):
    """The elements and the bytes of each type."""

    def __missing__(self, type: Type) -> tuple[int, int]:
        elements = _UNKNOWN_ELEMENTS if type.shape is None else _product(type.shape)
        width = size_in_bytes(tensor_type(type.element, ())) or 8
        self[type] = elements, elements * width
        return self[type]


def _product(dims: tuple[int, ...]) -> int:
    return min(math.prod(_UNKNOWN_DIMENSION if d < 0 else d for d in dims), _MOST_ELEMENTS)


def is_small_constant(op: Operation) -> bool:
    """Such a constant is written into each launch that uses it, and never copied at run time."""
    if op.kind != tf.CONST or tf.device_of(op):
        return False
    type = op.result.type
    declared = getattr(op.attrs.get("value"), "type", type)
    shape = type.shape if type.is_static else declared.shape
    return shape is not None and _product(shape) <= _SMALL_CONSTANT


def work_of(op: Operation, sizes: Sizes) -> float:
    """Roughly, the op's arithmetic operations."""
    if op.kind in VIEWS or op.kind == tf.CONST:
        return 0
    if op.results and len(op.operands) > 1:
        if op.kind in MATMUL:
            return 2 * sizes[op.result.type][0] * _matmul_depth(op)
        if op.kind in CONVOLUTION:
            return _convolution_work(op, sizes)
    return max([sizes[each.type][0] for each in (*op.operands, *op.results)], default=0)


def _matmul_depth(op: Operation) -> int:
    left, right = op.operands[0].type.shape or (), op.operands[1].type.shape or ()
    if op.kind == "tf.Einsum":
        inputs, _, output = op.attrs.string("equation").partition("->")
        letters = inputs.partition(",")[0].rpartition(".")[2]
        pairs = zip(letters[::-1], left[::-1], strict=False)
        summed = tuple(size for letter, size in pairs if letter not in output)
        return _product(summed) if left else _UNKNOWN_DEPTH
    depths = []
    if len(left) > 1:
        depths.append(left[-2 if op.attrs.flag("transpose_a") or op.attrs.flag("adj_x") else -1])
    if len(right) > 1:
        depths.append(right[-1 if op.attrs.flag("transpose_b") or op.attrs.flag("adj_y") else -2])
    return next((each for each in depths if each >= 0), _UNKNOWN_DEPTH)


def _convolution_work(op: Operation, sizes: Sizes) -> float:
    """A gradient does as much as the convolution that it belongs to."""
    output = op.operands[-1] if "Backprop" in op.kind else op.result
    filter = (op.result if "BackpropFilter" in op.kind else op.operands[1]).type.shape
    depth = _UNKNOWN_DEPTH
    if filter:
        depth = _product(filter[: -2 if "Depthwise" in op.kind else -1])
    return 2 * sizes[output.type][0] * depth
