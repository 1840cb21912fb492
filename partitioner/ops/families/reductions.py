"""Reductions and scans."""

import math
from collections.abc import Callable, Sequence

from partitioner.ir.types import DYNAMIC
from partitioner.ops import folding, traits
from partitioner.ops.elements import pick, replaced
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, Known, ShapeRule, Site, axis_in, like, size_of

_Combine = Callable[[Sequence[int]], int]


def _reduction(combine: _Combine | None = None, absorbing: int | None = None) -> ShapeRule:
    """An element that is `absorbing` is the result, whatever the others are."""

    def reduce(group: Sequence[int | None]) -> int | None:
        known = [each for each in group if each is not None]
        if combine is None or len(known) < len(group):
            return absorbing if absorbing in known else None
        return int(combine(known))

    def rule(site: Site) -> Inferred:
        shape, listed, keeps = site.shape(0), site.integers(1), site.attrs.flag("keep_dims")
        if shape is None:
            return None
        if not shape and listed != ():
            return ()
        if listed is None:
            if keeps:
                return tuple([1 if each == 1 else DYNAMIC for each in shape])
            return (DYNAMIC,) * (len(shape) - 1) if size_of(site.shape(1)) == 1 else None
        axes = sorted({axis_in(each, len(shape)) for each in listed})
        kept = [i for i in range(len(shape)) if i not in axes]
        dims = [1 if i in axes else each for i, each in enumerate(shape)]
        result = tuple(dims if keeps else [shape[i] for i in kept])
        if combine is None or len(axes) < len(listed):
            return result
        if shape == (0,) and axes and absorbing is not None:
            return Known(result, (reduce(()),))  # Such as the product of a scalar's sizes.
        values = site.known[0]
        if not values:
            return result
        values = pick(values, shape, [range(each) for each in shape], kept + axes)
        width = len(values) // size_of(result)
        groups = [values[i : i + width] for i in range(0, len(values), width)]
        return Known(result, tuple([reduce(each) for each in groups]))

    return rule


def _arg_reduction(site: Site) -> Inferred:
    shape, axis = site.shape(0), site.integer(1)
    if not shape:
        return None
    if axis is None:
        return (DYNAMIC,) * (len(shape) - 1)
    return replaced(shape, axis_in(axis, len(shape)))


def _to_bool(site: Site) -> Inferred:
    shape, value = site.shape(0), site.integer(0)
    return Known((), (int(value != 0),)) if shape == () and value is not None else ()


_REDUCES = (traits.REDUCTION, traits.REDUCES_AXES)
_OF_SIZES = (*_REDUCES, traits.SIZE_ARITHMETIC)

define("All", *_REDUCES, shape=_reduction(all, 0), fold=folding.integers)
define("Any", *_REDUCES, shape=_reduction(any, 1), fold=folding.integers)
define("Max", *_OF_SIZES, shape=_reduction(max), fold=folding.integers)
define("Mean", *_REDUCES, shape=_reduction())
define("Min", *_OF_SIZES, shape=_reduction(min), fold=folding.integers)
define("Prod", *_OF_SIZES, shape=_reduction(math.prod, 0), fold=folding.integers)
define("Sum", *_OF_SIZES, shape=_reduction(sum), fold=folding.integers)
define("EuclideanNorm", traits.REDUCTION, shape=_reduction())
define("ArgMax ArgMin", traits.REDUCTION, shape=_arg_reduction)
define("Cumprod Cumsum CumulativeLogsumexp", shape=like(0))
define("ToBool", shape=_to_bool, fold=folding.integers)
