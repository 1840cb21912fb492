"""How much an op computes and how large a tensor is."""

import functools
import math
from collections.abc import Callable

from partitioner.dialects.protos import parse_message
from partitioner.ir import Operation, Type
from partitioner.ir.attributes import as_integer
from partitioner.ir.types import Dims, size_in_bytes, tensor_type

_UNKNOWN_DIMENSION = 128
_MOST_ELEMENTS = 1 << 62
_WIDEST_WINDOW = 1 << 10
"""The padding under a wider one is counted as if it were data."""


class Sizes(dict[Type, tuple[int, int]]):
    """The elements and the bytes of each type. What a type leaves open is guessed, or else 1."""

    def __init__(self, guesses: bool = True) -> None:
        self._dimension = _UNKNOWN_DIMENSION if guesses else 1
        self._unranked = 1 << 16 if guesses else 1
        self.depth = 1024 if guesses else 1
        """The products that are summed for each result of a contraction whose shapes do not say."""

    def __missing__(self, type: Type) -> tuple[int, int]:
        elements = self._unranked if type.shape is None else self.count(type.shape)
        found = self[type] = elements, elements * (width_of(type.element) or 8)
        return found

    def count(self, dims: Dims) -> int:
        return elements_in(dims, self._dimension)


@functools.lru_cache(maxsize=64)
def width_of(element: Type) -> int:
    """In bytes. 0 for a string, a handle or a list."""
    return size_in_bytes(tensor_type(element, ())) or 0


def elements_in(dims: Dims, unknown: int = _UNKNOWN_DIMENSION) -> int:
    return min(math.prod([unknown if d < 0 else d for d in dims]), _MOST_ELEMENTS)


CostRule = Callable[[Operation, Sizes], float]
"""The op's arithmetic operations, a multiply-add being two. It reads only attributes and types."""


def free(op: Operation, sizes: Sizes) -> float:
    """Touches no element."""
    return 0


def copies(op: Operation, sizes: Sizes) -> float:
    """Moves elements, and computes nothing."""
    return 0


def per_element(op: Operation, sizes: Sizes) -> float:
    return max([sizes[each.type][0] for each in (*op.operands, *op.results)], default=0)


def each_element(operations: int) -> CostRule:
    return lambda op, sizes: operations * per_element(op, sizes)


def each_of(index: int) -> CostRule:
    """One for each element of an operand, as for a scatter's updates."""
    return lambda op, sizes: sum(sizes[each.type][0] for each in op.operands[index : index + 1])


def sum_of_operands(op: Operation, sizes: Sizes) -> float:
    return max(len(op.operands) - 1, 0) * per_element(op, sizes)


def _integers(op: Operation, name: str) -> Dims:
    return tuple([max(as_integer(each) or 0, 0) for each in op.attrs.array(name)])


def pooling(op: Operation, sizes: Sizes) -> float:
    """A gradient's last operand is as large as the pooled tensor."""
    pooled = op.operands[-1:] if "Grad" in op.kind else op.results[:1]
    return sum(sizes[each.type][0] for each in pooled) * sizes.count(_integers(op, "ksize"))


def matmul(op: Operation, sizes: Sizes) -> float:
    if not op.results or len(op.operands) < 2:
        return per_element(op, sizes)
    return 2 * sizes[op.result.type][0] * _matmul_depth(op, sizes)


def _matmul_depth(op: Operation, sizes: Sizes) -> int:
    left, right = op.operands[0].type.shape or (), op.operands[1].type.shape or ()
    if "equation" in op.attrs:
        inputs, _, output = op.attrs.string("equation").replace(" ", "").partition("->")
        head, _, tail = inputs.partition(",")[0].partition("...")
        pairs = [*zip(head, left, strict=False), *zip(tail[::-1], left[::-1], strict=False)]
        summed = {letter: size for letter, size in pairs if letter not in output}
        return sizes.count(tuple(summed.values())) if left else sizes.depth
    if "dimension_numbers" in op.attrs:
        numbers = parse_message("xla.DotDimensionNumbers", op.attrs.data("dimension_numbers"))
        axes = numbers.lhs_contracting_dimensions if numbers else ()
        return sizes.count(tuple([size for axis, size in enumerate(left) if axis in axes]))
    depths = []
    if len(left) > 1:
        depths.append(left[-2 if op.attrs.flag("transpose_a") or op.attrs.flag("adj_x") else -1])
    if len(right) > 1:
        depths.append(right[-1 if op.attrs.flag("transpose_b") or op.attrs.flag("adj_y") else -2])
    return next((each for each in depths if each >= 0), sizes.depth)


def convolution(op: Operation, sizes: Sizes) -> float:
    """A gradient does as much as the convolution that it belongs to."""
    if not op.results or len(op.operands) < 2:
        return per_element(op, sizes)
    output = (op.operands[-1] if "Backprop" in op.kind else op.result).type
    image = (op.result if "BackpropInput" in op.kind else op.operands[0]).type.shape
    filter = (op.result if "BackpropFilter" in op.kind else op.operands[1]).type.shape
    if not filter:
        return 2 * sizes[output][0] * sizes.depth
    products = sizes[output][0] * sizes.count(filter[: -2 if "Depthwise" in op.kind else -1])
    if image and output.shape and len(image) == len(output.shape) == len(filter) <= 5:
        inside, taps = _taps_on_data(op, image, filter, output.shape)
        products = products * inside // taps
    return 2 * products


def _taps_on_data(op: Operation, image: Dims, filter: Dims, output: Dims) -> tuple[int, int]:
    """The fraction of a window's taps that miss the padding. XLA counts only those."""
    rank, padding = len(image), op.attrs.string("padding")
    first = 2 if op.attrs.string("data_format").startswith(("NC", "CHANNELS_FIRST")) else 1
    strides, rates = (_integers(op, name) + (1,) * rank for name in ("strides", "dilations"))
    pads = _integers(op, "explicit_paddings") + (0, 0) * rank
    inside = taps = 1
    for axis, width in enumerate(filter[:-2], first):
        size, places, stride, rate = image[axis], output[axis], strides[axis], rates[axis]
        if padding == "VALID" or min(size, places, stride, width) < 1 or width > _WIDEST_WINDOW:
            continue
        low = pads[2 * axis]
        if padding == "SAME":
            low = max((places - 1) * stride + (width - 1) * rate + 1 - size, 0) // 2
        offsets = [tap * rate - low for tap in range(width)]
        inside *= sum(
            max(min((size - 1 - at) // stride + 1, places) - max(-(at // stride), 0), 0)
            for at in offsets
        )
        taps *= places * width
    return inside, taps


def xla_convolution(op: Operation, sizes: Sizes) -> float:
    data = op.attrs.data("dimension_numbers")
    numbers = parse_message("xla.ConvolutionDimensionNumbers", data)
    if not op.results or len(op.operands) < 2 or numbers is None:
        return per_element(op, sizes)
    filter, outputs = op.operands[1].type.shape or (), numbers.kernel_output_feature_dimension
    depth = sizes.count(tuple([size for axis, size in enumerate(filter) if axis != outputs]))
    return 2 * sizes[op.result.type][0] * depth
