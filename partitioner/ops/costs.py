"""Estimates of how much an op computes and how large a tensor is."""

import math
from collections.abc import Callable

from partitioner.ir import Operation, Type
from partitioner.ir.types import size_in_bytes, tensor_type

_UNKNOWN_DIMENSION = 128
_UNKNOWN_ELEMENTS = 1 << 16
_UNKNOWN_DEPTH = 1024
"""The products that are summed for each result of a contraction whose shapes do not say."""
_MOST_ELEMENTS = 1 << 62


class Sizes(dict[Type, tuple[int, int]]):
    """The elements and the bytes of each type."""

    def __missing__(self, type: Type) -> tuple[int, int]:
        elements = _UNKNOWN_ELEMENTS if type.shape is None else elements_in(type.shape)
        width = size_in_bytes(tensor_type(type.element, ())) or 8
        self[type] = elements, elements * width
        return self[type]


def elements_in(dims: tuple[int, ...]) -> int:
    return min(math.prod(_UNKNOWN_DIMENSION if d < 0 else d for d in dims), _MOST_ELEMENTS)


CostRule = Callable[[Operation, Sizes], float]
"""Roughly, the op's arithmetic operations."""


def free(op: Operation, sizes: Sizes) -> float:
    return 0


def per_element(op: Operation, sizes: Sizes) -> float:
    return max([sizes[each.type][0] for each in (*op.operands, *op.results)], default=0)


def matmul(op: Operation, sizes: Sizes) -> float:
    if not op.results or len(op.operands) < 2:
        return per_element(op, sizes)
    return 2 * sizes[op.result.type][0] * _matmul_depth(op)


def _matmul_depth(op: Operation) -> int:
    left, right = op.operands[0].type.shape or (), op.operands[1].type.shape or ()
    if op.kind == "tf.Einsum":
        inputs, _, output = op.attrs.string("equation").partition("->")
        letters = inputs.partition(",")[0].rpartition(".")[2]
        pairs = zip(letters[::-1], left[::-1], strict=False)
        summed = tuple(size for letter, size in pairs if letter not in output)
        return elements_in(summed) if left else _UNKNOWN_DEPTH
    depths = []
    if len(left) > 1:
        depths.append(left[-2 if op.attrs.flag("transpose_a") or op.attrs.flag("adj_x") else -1])
    if len(right) > 1:
        depths.append(right[-1 if op.attrs.flag("transpose_b") or op.attrs.flag("adj_y") else -2])
    return next((each for each in depths if each >= 0), _UNKNOWN_DEPTH)


def convolution(op: Operation, sizes: Sizes) -> float:
    """A gradient does as much as the convolution that it belongs to."""
    if not op.results or len(op.operands) < 2:
        return per_element(op, sizes)
    output = op.operands[-1] if "Backprop" in op.kind else op.result
    filter = (op.result if "BackpropFilter" in op.kind else op.operands[1]).type.shape
    depth = _UNKNOWN_DEPTH
    if filter:
        depth = elements_in(filter[: -2 if "Depthwise" in op.kind else -1])
    return 2 * sizes[output.type][0] * depth
