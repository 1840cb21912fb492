"""Ops that join, split, repeat, pad and reorder tensors."""

from collections.abc import Sequence

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import costs, folding, space_batch, traits
from partitioner.ops.elements import (
    interleave,
    is_small,
    pick,
    pick_along,
    replaced,
    spread,
    tracked,
)
from partitioner.ops.record import define
from partitioner.ops.shaping import (
    MOST_ELEMENTS,
    Inferred,
    Known,
    OneResultRule,
    ShapeMismatchError,
    Site,
    axis_in,
    broadcast,
    like,
    merge,
    merge_dim,
    size_of,
    spell,
)


def _joined(site: Site, operands: Sequence[int], shape: Dims, axis: int) -> Inferred:
    if not any(site.known) or not is_small(shape):
        return shape
    parts = []
    for index in operands:
        own = site.shape(index)
        part = site.partial(index)
        if part is None or own is None:
            return shape
        parts.append(part)
    return Known(shape, interleave(parts, size_of(shape[:axis])))


def _pack(site: Site) -> Inferred:
    shape, count = None, len(site.types)
    for each in site.types:
        shape = merge(shape, each.shape)
    if shape is None:
        return None
    axis = axis_in(site.attr("axis"), len(shape) + 1)
    packed = (*shape[:axis], count, *shape[axis:])
    if not any(site.known) or not is_small(packed):
        return packed
    parts = [each or (None,) * size_of(shape) for each in site.known]
    return Known(packed, interleave(parts, size_of(shape[:axis])))


def _concat(site: Site, operands: Sequence[int], axis: int | None) -> Inferred:
    shapes = [shape for i in operands if (shape := site.shape(i)) is not None]
    if not shapes or () in shapes:
        return None
    first = shapes[0]
    if axis is None:
        return (DYNAMIC,) * len(first)
    axis = axis_in(axis, len(first))
    rest: Dims | None = None
    for shape in shapes:
        try:
            rest = merge(rest, replaced(shape, axis, DYNAMIC))
        except ShapeMismatchError:
            problem = f"cannot join {spell(first)} and {spell(shape)} along axis {axis}"
            raise ShapeMismatchError(problem) from None
    sizes = [shape[axis] for shape in shapes]
    total = DYNAMIC if DYNAMIC in sizes or len(sizes) < len(operands) else sum(sizes)
    return _joined(site, operands, replaced(rest or first, axis, total), axis)


def _concat_v1(site: Site) -> Inferred:
    return _concat(site, range(1, len(site.types)), site.integer(0))


def _concat_v2(site: Site) -> Inferred:
    return _concat(site, range(len(site.types) - 1), site.integer(-1))


def _unpack(site: Site) -> Inferred | list[Inferred]:
    shape, count = site.shape(0), len(site.results)
    if shape is None:
        return None
    axis = axis_in(site.attr("axis"), len(shape))
    if shape[axis] not in (count, DYNAMIC):
        raise ShapeMismatchError(f"cannot unpack axis {axis} of {spell(shape)} into {count}")
    part, values = replaced(shape, axis), site.known[0]
    if not values:
        return part
    return [Known(part, pick_along(values, shape, axis, [i])) for i in range(count)]


def _pieces(site: Site, index: int, shape: Dims, axis: int, sizes: list[int]) -> list[Inferred]:
    values = site.known[index]
    if not values or DYNAMIC in sizes:
        return [replaced(shape, axis, size) for size in sizes]
    pieces: list[Inferred] = []
    start = 0
    for size in sizes:
        piece = pick_along(values, shape, axis, range(start, start + size))
        pieces.append(Known(replaced(shape, axis, size), piece))
        start += size
    return pieces


def _split(site: Site) -> Inferred | list[Inferred]:
    shape, axis, count = site.shape(1), site.integer(0), len(site.results)
    if shape is None or axis is None:
        return shape and (DYNAMIC,) * len(shape)
    axis = axis_in(axis, len(shape))
    if shape[axis] != DYNAMIC and shape[axis] % count:
        raise ShapeMismatchError(f"cannot split axis {axis} of {spell(shape)} into {count}")
    return _pieces(site, 1, shape, axis, [shape[axis] // count] * count)


def _split_v(site: Site) -> Inferred | list[Inferred]:
    shape, axis = site.shape(0), site.integer(2)
    if shape is None or axis is None:
        return shape and (DYNAMIC,) * len(shape)
    axis = axis_in(axis, len(shape))
    sizes = list(site.as_shape(1) or (DYNAMIC,) * len(site.results))
    if shape[axis] != DYNAMIC:
        left = shape[axis] - sum([each for each in sizes if each != DYNAMIC])
        if left < 0 or (left and DYNAMIC not in sizes):
            problem = f"cannot split axis {axis} of {spell(shape)} into {spell(tuple(sizes))}"
            raise ShapeMismatchError(problem)
        if sizes.count(DYNAMIC) == 1:
            sizes[sizes.index(DYNAMIC)] = left
    return _pieces(site, 0, shape, axis, sizes)


def _tile(site: Site) -> Inferred:
    times = site.as_shape(1)
    if times is None:
        return _of_rank(site, DYNAMIC)
    shape = site.ranked(0, len(times))
    tiled = tuple([size_of(pair) for pair in zip(shape, times, strict=True)])
    values = tracked(site, 0, tiled)
    if values is None:
        return tiled
    picks = [list(range(size)) * count for size, count in zip(shape, times, strict=True)]
    return Known(tiled, pick(values, shape, picks))


def _broadcast_to(site: Site) -> Inferred:
    own, wanted = site.shape(0), site.as_shape(1)
    if own is None or wanted is None:
        return wanted
    shape = broadcast(own, wanted) or ()
    if len(own) > len(wanted) or any(
        a not in (b, DYNAMIC) and b != DYNAMIC for a, b in zip(shape, wanted, strict=True)
    ):
        raise ShapeMismatchError(f"cannot broadcast {spell(own)} to {spell(wanted)}")
    shape = merge(shape, wanted) or ()
    return Known(shape, spread(site, 0, shape)) if tracked(site, 0, shape) else shape


def _transpose(site: Site) -> Inferred:
    order = site.partial(1)
    if order is None:
        return _of_rank(site, DYNAMIC)
    shape = site.ranked(0, len(order))
    axes = [axis_in(each, len(shape)) for each in order if each is not None]
    if len(set(axes)) < len(axes):
        raise ShapeMismatchError(f"names an axis twice in the permutation {axes}")
    result = tuple([DYNAMIC if each is None else shape[each] for each in order])
    values = tracked(site, 0, result)
    if values is None:
        return result
    return Known(result, pick(values, shape, [range(each) for each in shape], axes))


def _reverse(site: Site) -> Inferred:
    shape, listed, values = site.shape(0), site.integers(1), site.known[0]
    if shape is None or listed is None or not values:
        return shape
    axes = {axis_in(each, len(shape)) for each in listed}
    if len(axes) < len(listed):
        return shape
    picks = [range(size)[:: -1 if i in axes else 1] for i, size in enumerate(shape)]
    return Known(shape, pick(values, shape, picks))


def _of_rank(site: Site, rank: int) -> Dims | None:
    """Unknown sizes, as many as the first operand has, or else `rank`."""
    shape = site.shape(0)
    rank = rank if shape is None else len(shape)
    return (DYNAMIC,) * rank if 0 <= rank <= MOST_ELEMENTS else None


def _reverse_v1(site: Site) -> Inferred:
    return merge(site.shape(0), _of_rank(site, site.ranked(1, 1)[0]))


def _reverse_sequence(site: Site) -> Inferred:
    shape = site.shape(0)
    if shape is None:
        return None
    axis = axis_in(site.attr("batch_dim"), len(shape))
    return replaced(shape, axis, merge_dim(shape[axis], site.ranked(1, 1)[0]))


def _depth_and_space(site: Site) -> Inferred:
    layout, block = site.attr("data_format"), site.attr("block_size")
    shape = site.ranked(0, 4 if layout in ("NHWC", "NCHW") else 5)
    dims = list(shape)
    for letter, factor in (("H", block), ("W", block), ("C", block * block)):
        axis = layout.index(letter)
        if shape[axis] == DYNAMIC:
            continue
        if (letter == "C") == (site.kind == "tf.SpaceToDepth"):
            dims[axis] *= factor
        elif shape[axis] % factor == 0:
            dims[axis] //= factor
        elif len(shape) == 4:
            raise ShapeMismatchError(f"cannot divide axis {axis} of {spell(shape)} by {factor}")
        else:
            return None
    return tuple(dims)


def _padding(sign: int) -> OneResultRule:
    def rule(site: Site) -> Inferred:
        amounts = site.partial(1)
        if amounts is None:
            return _of_rank(site, site.ranked(1, 2)[0])
        dims = []
        for axis, size in enumerate(site.ranked(0, len(amounts) // 2)):
            before, after = amounts[2 * axis], amounts[2 * axis + 1]
            if size == DYNAMIC or before is None or after is None or min(before, after) < 0:
                dims.append(DYNAMIC)
            else:
                dims.append(size + sign * (before + after))
        return tuple(dims)

    return rule


_padded = _padding(1)


def _pad(site: Site) -> Inferred:
    result, shape, amounts = _padded(site), site.shape(0), site.integers(1)
    if not isinstance(result, tuple) or isinstance(result, Known) or not is_small(result):
        return result
    values = site.known[0]
    if not values or amounts is None or shape is None or len(shape) != 1:
        return result
    filler = (site.integer(2) if len(site.types) > 2 else 0,)
    return Known(result, filler * amounts[0] + values + filler * amounts[1])


_JOINS = (traits.DATA_MOVEMENT, traits.SIZE_ARITHMETIC)

define("Concat", shape=_concat_v1, fold=folding.moves_all_but_first, cost=costs.copies)
define("ConcatV2", *_JOINS, shape=_concat_v2, fold=folding.moves_all_but_last)
define("Pack", *_JOINS, shape=_pack, fold=folding.moves_all)
define("Split", traits.DATA_MOVEMENT, shape=_split, fold=folding.moves_second)
define("SplitV", traits.DATA_MOVEMENT, shape=_split_v, fold=folding.moves_first)
define("Unpack", *_JOINS, shape=_unpack, fold=folding.moves_first)

define(
    "BroadcastTo",
    traits.DATA_MOVEMENT,
    shape=_broadcast_to,
    fold=folding.moves_first,
    tolerates="shape",
)
define("Tile", traits.DATA_MOVEMENT, shape=_tile, fold=folding.moves_first)

define("MirrorPad", shape=_padded, cost=costs.copies)
define("MirrorPadGrad", shape=_padding(-1))
define("Pad PadV2", traits.DATA_MOVEMENT, shape=_pad, fold=folding.integers)

define("ConjugateTranspose", shape=_transpose)
define("Reverse", shape=_reverse_v1, cost=costs.copies)
define("DepthToSpace SpaceToDepth", shape=_depth_and_space, cost=costs.copies)
define("ReverseSequence", shape=_reverse_sequence)
define("Roll", shape=like(0), cost=costs.copies)
define("ReverseV2", shape=_reverse, fold=folding.moves_first, cost=costs.copies)
define("Transpose", traits.DATA_MOVEMENT, shape=_transpose, fold=folding.moves_first)
define(
    "BatchToSpace BatchToSpaceND SpaceToBatch SpaceToBatchND",
    verify=space_batch.verify,
    shape=space_batch.infer,
    cost=costs.copies,
)
