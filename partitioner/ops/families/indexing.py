"""Ops that gather, scatter, search and group elements by indices."""

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import costs, folding, traits
from partitioner.ops.elements import is_small, pick_along, replaced, tracked
from partitioner.ops.record import define
from partitioner.ops.shaping import (
    Inferred,
    Known,
    ShapeMismatchError,
    Site,
    axis_in,
    like,
    merge,
    size_of,
    spell,
    spelled_by,
)


def _count(site: Site, index: int) -> int:
    """An operand that gives one size."""
    value = site.integer(index)
    return DYNAMIC if value is None or value < 0 else value


def gathered(shape: Dims | None, indices: Dims | None, axis: int | None, batch: int) -> Dims | None:
    """The shape of a gather, whose first `batch` axes are shared with the indices."""
    if shape is None or indices is None:
        return None
    batch += len(indices) if batch < 0 else 0
    if axis is None:
        return (DYNAMIC,) * (len(shape) + len(indices) - 1 - batch)
    axis = axis_in(axis, len(shape))
    if axis < batch:
        return None
    return replaced(shape, axis, *indices[batch:])


def gathered_nd(shape: Dims | None, indices: Dims | None) -> Dims | None:
    if shape is None or not indices or indices[-1] == DYNAMIC:
        return None
    if indices[-1] > len(shape):
        raise ShapeMismatchError(f"indexes {indices[-1]} axes of {spell(shape)}")
    return indices[:-1] + shape[indices[-1] :]


def _gather(site: Site) -> Inferred:
    shape, batch = site.shape(0), site.attrs.integer("batch_dims")
    axis = site.integer(2) if len(site.types) > 2 else 0
    result = gathered(shape, site.shape(1), axis, batch)
    values = tracked(site, 0, result)
    if values is None or shape is None or result is None or axis is None or batch:
        return result
    indices = site.integers(1)
    if indices is None or not all(0 <= each < shape[axis] for each in indices):
        return result
    return Known(result, pick_along(values, shape, axis % len(shape), indices))


def _gather_nd(site: Site) -> Inferred:
    return gathered_nd(site.shape(0), site.shape(1))


def _beyond(site: Site, data: int, indices: int) -> Dims | None:
    """The shape of the slices that each index stands for."""
    shape, prefix = site.shape(data), site.shape(indices)
    return None if shape is None or prefix is None else shape[len(prefix) :]


def _stitch(site: Site) -> Inferred:
    count = len(site.types) // 2
    row = None
    for i in range(count):
        row = merge(row, _beyond(site, count + i, i))
    if row is None:
        return None
    parts = [part for i in range(count) if (part := site.integers(i)) is not None]
    indices = [each for part in parts for each in part]
    if len(parts) < count or min(indices, default=0) < 0:
        return (DYNAMIC, *row)
    shape = (max(indices, default=-1) + 1, *row)
    if not is_small(shape) or not any(site.known[count:]):
        return shape
    if site.kind == "tf.ParallelDynamicStitch" and len(set(indices)) < len(indices):
        return shape  # Any of the writes to one place may be the last.
    width = size_of(row)
    values: list[int | None] = [None] * size_of(shape)
    for i, part in enumerate(parts):
        data = site.known[count + i] or (None,) * (len(part) * width)
        if len(data) != len(part) * width:
            return shape
        for j, index in enumerate(part):
            values[index * width : (index + 1) * width] = data[j * width : (j + 1) * width]
    return Known(shape, tuple(values))


def _some_rows(site: Site) -> Inferred:
    row = _beyond(site, 0, 1)
    return None if row is None else (DYNAMIC, *row)


def _segments(site: Site) -> Inferred:
    row = _beyond(site, 0, 1)
    return None if row is None else (_count(site, 2), *row)


def _sorted_segments(site: Site) -> Inferred:
    shape = site.shape(0)
    return (DYNAMIC, *shape[1:]) if shape else None


def _counted_segments(site: Site) -> Inferred:
    shape = site.shape(0)
    return (_count(site, 3), *shape[1:]) if shape else None


def _one_hot(site: Site) -> Inferred:
    shape = site.shape(0)
    if shape is None:
        return None
    axis = axis_in(site.attr("axis"), len(shape) + 1)
    return (*shape[:axis], _count(site, 1), *shape[axis:])


def _where(site: Site) -> Inferred:
    shape = site.shape(0)
    return (DYNAMIC, DYNAMIC if shape is None else len(shape))


def _unique(site: Site) -> list[Inferred]:
    shape, axes = site.shape(0), site.integers(1) if len(site.types) > 1 else ()
    values: Dims | None = shape and (DYNAMIC,) * len(shape)
    positions = DYNAMIC
    if axes == ():
        values, positions = (DYNAMIC,), size_of(shape)
    elif axes is not None and shape is not None:
        axis = axis_in(axes[0], len(shape))
        values, positions = replaced(shape, axis, DYNAMIC), shape[axis]
    results: list[Inferred] = [values, (positions,), (DYNAMIC,)]
    return results[: len(site.results)]


def _bincount(site: Site) -> Inferred:
    return (_count(site, 1),)


def _dense_bincount(site: Site) -> Inferred:
    shape = site.shape(0)
    return None if shape is None else (*shape[:-1], _count(site, 1))


_DYNAMIC = (traits.NEEDS_CONSTANTS, traits.DATA_DEPENDENT_SIZE)

define("Gather", shape=_gather, fold=folding.moves_first, cost=costs.copies)
define("GatherNd", shape=_gather_nd, cost=costs.copies)
define(
    "GatherV2", traits.SIZE_ARITHMETIC, shape=_gather, fold=folding.moves_first, cost=costs.copies
)

define("OneHot", shape=_one_hot)
define("ScatterNd", shape=spelled_by(2), cost=costs.each_of(1))
define("SparseToDense", shape=spelled_by(1))
define(
    "TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate",
    shape=like(0),
    cost=costs.each_of(2),
)

define("DynamicPartition", traits.NEEDS_CONSTANTS, shape=_some_rows)
define(
    "DynamicStitch ParallelDynamicStitch",
    traits.NEEDS_CONSTANTS,
    shape=_stitch,
    fold=folding.moves(lambda count: range(count // 2, count)),
    cost=costs.copies,
)
define(
    "SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean SparseSegmentSqrtN"
    " SparseSegmentSum",
    shape=_sorted_segments,
)
define(
    "SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2 UnsortedSegmentMax UnsortedSegmentMin"
    " UnsortedSegmentProd UnsortedSegmentSum",
    shape=_segments,
    cost=costs.each_of(0),
)
define(
    "SparseSegmentMeanGrad SparseSegmentMeanWithNumSegments SparseSegmentSqrtNGrad"
    " SparseSegmentSqrtNWithNumSegments SparseSegmentSumGrad SparseSegmentSumWithNumSegments",
    shape=_counted_segments,
)

define("Bincount", shape=_bincount)
define("DenseBincount", shape=_dense_bincount)
define("LowerBound UpperBound", shape=lambda site: site.ranked(1, 2))
define("Unique UniqueV2", *_DYNAMIC, shape=_unique)
define("UniqueWithCounts UniqueWithCountsV2", shape=_unique)
define("Where", *_DYNAMIC, shape=_where, fold=folding.nonzero)
