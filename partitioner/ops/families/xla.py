"""The ops that stand for XLA's own instructions."""

from typing import Any

from partitioner.dialects import sharding
from partitioner.dialects.protos import parse_message
from partitioner.ir.attributes import string_bytes
from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import costs, traits
from partitioner.ops.declared_shapes import declared_by
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, Site, like, like_each, merge_dim
from partitioner.ops.windows import dilated, divided, times


def _dimension_numbers(site: Site, instruction: str) -> Any:
    data = string_bytes(site.attr("dimension_numbers"))
    return parse_message(f"xla.{instruction}DimensionNumbers", data)


def _without(shape: Dims, *axes: int) -> Dims:
    return tuple([size for axis, size in enumerate(shape) if axis not in axes])


def _dot(site: Site) -> Inferred:
    left, right, numbers = site.shape(0), site.shape(1), _dimension_numbers(site, "Dot")
    if left is None or right is None or numbers is None:
        return None
    pairs = zip(numbers.lhs_batch_dimensions, numbers.rhs_batch_dimensions, strict=True)
    return (
        *[merge_dim(left[a], right[b]) for a, b in pairs],
        *_without(left, *numbers.lhs_batch_dimensions, *numbers.lhs_contracting_dimensions),
        *_without(right, *numbers.rhs_batch_dimensions, *numbers.rhs_contracting_dimensions),
    )


def _positions(site: Site, sizes: Dims, window: Dims | None, operands: tuple[int, ...]) -> Dims:
    """`operands` give the strides, the padding, and the dilations of the input and the window."""
    strides, pads, spreads, rates = map(site.integers, operands)
    if window is None or strides is None or pads is None or spreads is None or rates is None:
        return (DYNAMIC,) * len(sizes)
    dims = []
    for axis, (size, width) in enumerate(zip(sizes, window, strict=True)):
        room = dilated(size, spreads[axis] if spreads else 1) + sum(pads[2 * axis : 2 * axis + 2])
        room -= dilated(width, rates[axis] if rates else 1)
        dims.append(DYNAMIC if DYNAMIC in (size, width) else max(room // strides[axis] + 1, 0))
    return tuple(dims)


def _convolution(site: Site) -> Inferred:
    numbers = _dimension_numbers(site, "Convolution")
    if numbers is None:
        return None
    rank = len(numbers.input_spatial_dimensions) + 2
    image, filter = site.ranked(0, rank), site.ranked(1, rank)
    sizes = tuple([image[each] for each in numbers.input_spatial_dimensions])
    window = tuple([filter[each] for each in numbers.kernel_spatial_dimensions])
    positions = _positions(site, sizes, window, (2, 3, 4, 5))
    dims = dict(zip(numbers.output_spatial_dimensions, positions, strict=True))
    groups = site.attr("batch_group_count") or 1
    dims[numbers.output_batch_dimension] = divided(image[numbers.input_batch_dimension], groups)
    dims[numbers.output_feature_dimension] = filter[numbers.kernel_output_feature_dimension]
    return tuple([dims[axis] for axis in range(rank)])


def _reduce_window(site: Site) -> Inferred:
    shape = site.shape(0)
    return shape and _positions(site, shape, site.as_shape(2), (3, 6, 4, 5))


def _reduce(site: Site) -> Inferred:
    shape = site.shape(0)
    return shape and _without(shape, *site.attr("dimensions_to_reduce"))


def _gather(site: Site) -> Inferred:
    indices, sizes, numbers = site.shape(1), site.as_shape(2), _dimension_numbers(site, "Gather")
    if indices is None or sizes is None or numbers is None:
        return None
    batch = list(_without(indices, numbers.index_vector_dim))
    offsets = list(_without(sizes, *numbers.collapsed_slice_dims, *numbers.operand_batching_dims))
    rank = len(batch) + len(offsets)
    return tuple([(offsets if i in numbers.offset_dims else batch).pop(0) for i in range(rank)])


def _slice(site: Site) -> Inferred:
    shape = site.shape(0)
    return site.as_shape(2) or (shape and (DYNAMIC,) * len(shape))


def _pad(site: Site) -> Inferred:
    shape, lows, highs, gaps = site.shape(0), site.integers(2), site.integers(3), site.integers(4)
    if shape is None or lows is None or highs is None or gaps is None:
        return shape and (DYNAMIC,) * len(shape)
    rows = zip(shape, lows, highs, gaps, strict=True)
    return tuple([n if n == DYNAMIC else dilated(n, gap + 1) + a + b for n, a, b, gap in rows])


def _broadcast_helper(site: Site) -> Inferred | list[Inferred]:
    """Gives the operand of lower rank the rank of the other."""
    left, right, axes = site.shape(0), site.shape(1), site.integers(2)
    if left is None or right is None or axes is None:
        return None
    if not axes:
        return [left, right]
    low, high = (left, right) if len(left) < len(right) else (right, left)
    sizes = dict(zip(axes, low, strict=True))
    raised = tuple([sizes.get(axis, 1) for axis in range(len(high))])
    return [raised, right] if len(left) < len(right) else [left, raised]


def _split(site: Site) -> Inferred:
    parts = site.attr("num_splits")
    pads = site.attr("paddings") or (0,) * len(parts)
    rows = zip(site.ranked(0, len(parts)), parts, pads, strict=True)
    return tuple([n if n == DYNAMIC else divided(n + pad, part) for n, part, pad in rows])


def _concatenate(site: Site) -> Inferred:
    parts = site.attr("num_concats")
    pads = site.attr("paddings") or (0,) * len(parts)
    rows = zip(site.ranked(0, len(parts)), parts, pads, strict=True)
    return tuple([n if n == DYNAMIC else times(n, part) - pad for n, part, pad in rows])


def _shard(site: Site) -> Inferred:
    shape, tiling = site.shape(0), sharding.decode(site.attr("manual_sharding"))
    if shape is None or tiling is None:
        return None
    if tiling.kind is not sharding.Kind.TILED:
        return shape
    only = site.attr("dim")
    parts = [part if only < 0 or axis == only else 1 for axis, part in enumerate(tiling.splits)]
    return tuple([n if n == DYNAMIC else -(-n // p) for n, p in zip(shape, parts, strict=True)])


define("XlaDot XlaDotV2", shape=_dot, cost=costs.matmul)
define("XlaConv XlaConvV2", shape=_convolution, cost=costs.xla_convolution)
define("XlaReduceWindow", shape=_reduce_window)
define("XlaReduce XlaVariadicReduce XlaVariadicReduceV2", shape=_reduce)
define("XlaGather", shape=_gather, cost=costs.copies)
define("XlaPad", shape=_pad, cost=costs.copies)
define("XlaBroadcastHelper", shape=_broadcast_helper)
define("XlaDynamicSlice", shape=_slice, cost=costs.copies)
define(
    "XlaDynamicUpdateSlice XlaReducePrecision XlaScatter XlaSelectAndScatter XlaSort", shape=like(0)
)
define("XlaKeyValueSort XlaOptimizationBarrier XlaVariadicSort", shape=like_each)
define("XlaRngBitGenerator", shape=lambda site: [site.shape(1), site.as_shape(2)])
define("XlaSplitND", shape=_split, cost=costs.copies)
define("XlaConcatND", shape=_concatenate, cost=costs.copies)
define("XlaSpmdFullToShardShape", shape=_shard, cost=costs.copies)
define("XlaSpmdShardToFullShape", shape=declared_by("full_shape"), cost=costs.copies)
define("XlaCallModule", traits.OPAQUE, shape=declared_by("Sout"))
