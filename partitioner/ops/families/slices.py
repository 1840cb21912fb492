"""Slices, their gradients and their updates."""

from collections.abc import Sequence

from partitioner.ir.types import DYNAMIC
from partitioner.ops import costs, folding, traits
from partitioner.ops.elements import pick, tracked
from partitioner.ops.record import define
from partitioner.ops.shaping import (
    Inferred,
    Known,
    ShapeMismatchError,
    Site,
    like,
    spell,
    spelled_by,
)


def _slice(site: Site) -> Inferred:
    shape, starts, sizes = site.shape(0), site.partial(1), site.partial(2)
    ranked = shape if shape is not None else sizes if sizes is not None else starts
    if ranked is None:
        return None
    shape, unknown = site.ranked(0, len(ranked)), (None,) * len(ranked)
    dims: list[int] = []
    picks: list[Sequence[int]] = []
    for whole, start, size in zip(shape, starts or unknown, sizes or unknown, strict=True):
        if size == -1:
            size = None if start is None or whole == DYNAMIC else whole - start
        least, end = min(start or 0, size or 0), (start or 0) + (size or 0)
        if least < 0 or (whole != DYNAMIC and end > whole):
            raise ShapeMismatchError(f"slices outside axis {len(dims)} of {spell(shape)}")
        dims.append(DYNAMIC if size is None else size)
        if start is not None and size is not None:
            picks.append(range(start, end))
    values = tracked(site, 0, tuple(dims)) if len(picks) == len(shape) else None
    return tuple(dims) if values is None else Known(tuple(dims), pick(values, shape, picks))


def _strided_slice(site: Site) -> Inferred:
    shape, starts, ends, steps = site.shape(0), site.partial(1), site.partial(2), site.partial(3)
    listed = starts if starts is not None else ends if ends is not None else steps
    if shape is None or listed is None:
        return None
    attrs, count = site.attrs, len(listed)
    unknown = (None,) * count
    starts, ends, steps = starts or unknown, ends or unknown, steps or unknown
    no_start, no_end = attrs.integer("begin_mask"), attrs.integer("end_mask")
    ellipsis, shrunk = attrs.integer("ellipsis_mask"), attrs.integer("shrink_axis_mask")
    added = attrs.integer("new_axis_mask")
    skipped = len(shape) - count + ((ellipsis | added) & ((1 << count) - 1)).bit_count()
    if skipped < 0:
        raise ShapeMismatchError(f"has more indices than {spell(shape)} has axes")
    if ellipsis.bit_count() > 1:
        return None
    dims: list[int] = []
    picks: list[Sequence[int]] = []
    axis = 0
    for i in range(count):
        bit, start, end, step = 1 << i, starts[i], ends[i], steps[i]
        if ellipsis & bit:
            dims += shape[axis : axis + skipped]
            picks += [range(each) for each in shape[axis : axis + skipped]]
            axis += skipped
            continue
        if added & bit:
            dims.append(1)
            continue
        size = shape[axis]
        axis += 1
        if step == 0:
            raise ShapeMismatchError("has a stride of 0")
        if shrunk & bit:
            # Kernels differ on an index that is masked too.
            if start is not None and size != DYNAMIC and not no_start & bit:
                if not -size <= start < size:
                    problem = f"takes index {start} of axis {axis - 1} of {spell(shape)}"
                    raise ShapeMismatchError(problem)
                picks.append([start % size])
            continue
        has_bounds = (no_start & bit or start is not None) and (no_end & bit or end is not None)
        if size == DYNAMIC or step is None or not has_bounds:
            dims.append(0 if size == 0 else DYNAMIC)
            continue
        taken = range(size)[
            None if no_start & bit else start : None if no_end & bit else end : step
        ]
        dims.append(len(taken))
        picks.append(taken)
    result = (*dims, *shape[axis:])
    values = tracked(site, 0, result) if len(picks) == axis else None
    if values is None:
        return result
    return Known(result, pick(values, shape, picks + [range(each) for each in shape[axis:]]))


_SLICES = (traits.DATA_MOVEMENT, traits.SIZE_ARITHMETIC)

define("Slice", *_SLICES, shape=_slice, fold=folding.moves_first, tolerates="begin size")
define(
    "StridedSlice", *_SLICES, shape=_strided_slice, fold=folding.moves_first, tolerates="begin end"
)
define("StridedSliceGrad", shape=spelled_by(0), tolerates="begin end", cost=costs.copies)
define("InplaceAdd InplaceSub InplaceUpdate TensorStridedSliceUpdate", shape=like(0))
