"""Ops that read shapes, compute with them, or change nothing but a shape."""

from itertools import zip_longest

from partitioner.ir.types import DYNAMIC, Dims, size_in_bytes, tensor_type
from partitioner.ops import costs, folding, traits
from partitioner.ops.elements import reshaped
from partitioner.ops.record import define
from partitioner.ops.shaping import (
    Elements,
    Inferred,
    Known,
    ShapeMismatchError,
    ShapeRule,
    Site,
    axis_in,
    broadcast,
    size_of,
    spell,
)


def vector_of(shape: Dims | None) -> Inferred:
    """The tensor that spells a shape."""
    if shape is None:
        return (DYNAMIC,)
    return Known((len(shape),), tuple([None if each == DYNAMIC else each for each in shape]))


def _shapes(site: Site) -> list[Inferred]:
    return [vector_of(each.shape) for each in site.types]


def _rank(site: Site) -> Inferred:
    shape = site.shape(0)
    return () if shape is None else Known((), (len(shape),))


def _size(site: Site) -> Inferred:
    size = size_of(site.shape(0))
    return () if size == DYNAMIC else Known((), (size,))


def _reshape(site: Site) -> Inferred:
    wanted, size = site.partial(1), size_of(site.shape(0))
    if wanted is None:
        return None
    shape = tuple([DYNAMIC if each is None else max(each, DYNAMIC) for each in wanted])
    rest, missing = size_of([each for each in shape if each != DYNAMIC]), shape.count(DYNAMIC)
    if size == DYNAMIC or (missing and rest == 0):
        return shape
    if size % rest if missing else size != rest:
        raise ShapeMismatchError(f"cannot reshape {spell(site.shape(0))} to {spell(shape)}")
    if missing == 1 or size == rest:
        shape = tuple([size // rest if each == DYNAMIC else each for each in shape])
    return reshaped(site, shape)


def _expand_dims(site: Site) -> Inferred:
    shape, axis = site.shape(0), site.integer(1)
    if shape is None:
        return None
    if axis is None:
        return (DYNAMIC,) * (len(shape) + 1)
    axis = axis_in(axis, len(shape) + 1)
    return reshaped(site, (*shape[:axis], 1, *shape[axis:]))


def _squeeze(site: Site) -> Inferred:
    shape, listed = site.shape(0), site.attr("squeeze_dims")
    if shape is None or (not listed and DYNAMIC in shape):
        return None
    if not listed:
        return reshaped(site, tuple([each for each in shape if each != 1]))
    axes = [axis_in(each, len(shape)) for each in listed]
    for axis in axes:
        if shape[axis] not in (1, DYNAMIC):
            raise ShapeMismatchError(f"cannot squeeze axis {axis} of {spell(shape)}")
    return reshaped(site, tuple([each for i, each in enumerate(shape) if i not in axes]))


def _bitcast(site: Site) -> Inferred:
    shape = site.shape(0)
    before = size_in_bytes(tensor_type(site.types[0].element, ()))
    after = size_in_bytes(tensor_type(site.results[0].element, ()))
    if shape is None or not before or not after:
        return None
    return shape if before == after else (*shape, before // after) if before > after else shape[:-1]


def _broadcast_args(site: Site) -> Inferred:
    return vector_of(broadcast(site.as_shape(0), site.as_shape(1)))


def _broadcast_gradient_args(site: Site) -> list[Inferred]:
    broadcast(site.as_shape(0), site.as_shape(1))
    left, right = site.partial(0), site.partial(1)
    return [_broadcast_axes(left, right), _broadcast_axes(right, left)]


def _broadcast_axes(own: Elements | None, other: Elements | None) -> Inferred:
    """Every axis of size 1 after padding, but none if the two shapes are equal."""
    if own is None or other is None or None in own:
        return (DYNAMIC,)
    padded = (1,) * (len(other) - len(own)) + own
    axes = tuple([i for i, each in enumerate(padded) if each == 1])
    if own == other or not axes:
        return Known((0,), ())
    if any(b is not None and a != b for a, b in zip_longest(own, other, fillvalue=DYNAMIC)):
        return Known((len(axes),), axes)
    return (DYNAMIC,)


def _concat_offset(site: Site) -> list[Inferred]:
    axis = site.integer(0)
    total: int | None = 0
    offsets: list[Inferred] = []
    for index in range(1, len(site.types)):
        sizes = site.partial(index)
        if axis is None or sizes is None:
            offsets.append(site.shape(index))
            total = None
            continue
        at = axis_in(axis, len(sizes))
        offset = tuple([total if i == at else 0 for i in range(len(sizes))])
        offsets.append(Known((len(sizes),), offset))
        size = sizes[at]
        total = None if total is None or size is None else total + size
    return offsets


def _invert_permutation(site: Site) -> Inferred:
    shape, order = site.ranked(0, 1), site.integers(0)
    if order is None or sorted(order) != list(range(len(order))):
        return shape
    return Known(shape, tuple(sorted(order, key=order.__getitem__)))


def _list_diff(site: Site) -> list[Inferred]:
    values, removed = site.integers(0), site.integers(1)
    if values is None or removed is None:
        return [(DYNAMIC,), (DYNAMIC,)]
    kept = tuple([i for i, each in enumerate(values) if each not in removed])
    return [Known((len(kept),), tuple([values[i] for i in kept])), Known((len(kept),), kept)]


def _unravel_index(site: Site) -> Inferred:
    shape = site.shape(0)
    return None if shape is None else site.ranked(1, 1) + ((size_of(shape),) if shape else ())


def _reader(names: str, rule: ShapeRule) -> None:
    all_traits = (traits.VIEW, traits.READS_ONLY_SHAPES)
    define(names, *all_traits, shape=rule, fold=folding.integers, cost=costs.free)


def _view(name: str, rule: ShapeRule) -> None:
    define(name, traits.VIEW, shape=rule, fold=folding.moves_first, cost=costs.free)


def _arithmetic(name: str, rule: ShapeRule) -> None:
    define(name, traits.NEEDS_CONSTANTS, shape=rule, fold=folding.integers)


_reader("Rank", _rank)
_reader("Shape ShapeN", _shapes)
_reader("Size", _size)

_view("ExpandDims", _expand_dims)
_view("Reshape", _reshape)
_view("Squeeze", _squeeze)
define("Bitcast", shape=_bitcast, cost=costs.copies)

_arithmetic("BroadcastArgs", _broadcast_args)
_arithmetic("BroadcastGradientArgs", _broadcast_gradient_args)
_arithmetic("ConcatOffset", _concat_offset)
_arithmetic("InvertPermutation", _invert_permutation)
_arithmetic("ListDiff", _list_diff)
define("UnravelIndex", shape=_unravel_index)
