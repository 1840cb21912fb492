"""Fold rules. Most reuse an op's shape rule, which already computes small tensors' values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final, TypeAlias

from partitioner.ir.tensors import numpy_dtype
from partitioner.ir.types import tensor_type
from partitioner.lazy import np
from partitioner.ops.record import record_of
from partitioner.ops.shaping import (
    MOST_ELEMENTS,
    Elements,
    FoldRule,
    Known,
    ShapeMismatchError,
    Site,
    size_of,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]


_INTEGERS: Final = frozenset(["i1", "i8", "i16", "i32", "i64", "ui8", "ui16", "ui32", "ui64"])
_FLOATS: Final = frozenset(["f32", "f64"])
"""XLA may compute the narrower floats with more precision than they have."""
_NUMBERS: Final = _INTEGERS | _FLOATS


def integers(site: Site, arrays: Sequence[Array]) -> list[Array] | None:
    """For an op whose results are integers or booleans. What overflows is not folded."""
    results = _evaluate(site, arrays, [_elements(site, i, each) for i, each in enumerate(arrays)])
    if results is None or any(each.dtype not in _INTEGERS for each in site.results):
        return None
    try:
        return [
            np.array(result.elements, numpy_dtype(type)).reshape(result.shape)
            for result, type in zip(results, site.results, strict=True)
        ]
    except OverflowError:
        return None


def moves(data: Callable[[int], Sequence[int]]) -> FoldRule:
    """For an op that only moves elements: its shape rule moves their positions instead.

    From the number of operands, `data` gives those whose elements move.
    """

    def fold(site: Site, arrays: Sequence[Array]) -> list[Array] | None:
        moved = [arrays[i] for i in data(len(arrays))]
        if sum(each.size for each in moved) > MOST_ELEMENTS or not all(map(_is_ordinary, moved)):
            return None
        known = [_elements(site, i, each) for i, each in enumerate(arrays)]
        start = 0
        for i in data(len(arrays)):
            known[i] = tuple(range(start, start + arrays[i].size))
            start += arrays[i].size
        results = _evaluate(site, arrays, known)
        if results is None:
            return None
        pool = np.concatenate([each.ravel() for each in moved])
        return [pool[np.array(each.elements, int)].reshape(each.shape) for each in results]

    return fold


moves_first: Final = moves(lambda count: [0])
moves_second: Final = moves(lambda count: [1])
moves_all: Final = moves(range)
moves_all_but_first: Final = moves(lambda count: range(1, count))
moves_all_but_last: Final = moves(lambda count: range(count - 1))


def exact(function: str) -> FoldRule:
    """For an elementwise op whose result IEEE 754 fixes. `function` is its name in NumPy."""

    def fold(site: Site, arrays: Sequence[Array]) -> Array | list[Array] | None:
        if site.types[0].dtype not in _FLOATS:
            return integers(site, arrays)
        if not all(map(_is_ordinary, arrays)):
            return None
        try:
            if np.broadcast(*arrays).size > MOST_ELEMENTS:
                return None
            with np.errstate(all="raise"):
                result = np.asarray(getattr(np, function)(*arrays))
        except (ValueError, FloatingPointError):
            return None
        return result if _is_ordinary(result) else None

    return fold


_divide: Final = exact("divide")


def quotient(site: Site, arrays: Sequence[Array]) -> Array | list[Array] | None:
    """A TPU multiplies by the reciprocal, which is exact only for a power of two."""
    if site.types[0].dtype not in _FLOATS:
        return None
    fraction, exponent = np.frexp(arrays[1])
    is_exact = (np.abs(fraction) == 0.5).all() and (np.abs(exponent) < 100).all()
    return _divide(site, arrays) if is_exact and (arrays[0] != 0).all() else None


def cast(site: Site, arrays: Sequence[Array]) -> Array | None:
    """Folds only if no value changes, so that rounding and saturation do not matter."""
    source, target = arrays[0], site.results[0]
    if not {site.types[0].dtype, target.dtype} <= _NUMBERS or source.size > MOST_ELEMENTS:
        return None
    with np.errstate(all="ignore"):
        result = source.astype(numpy_dtype(target))
    # Python compares an integer with a float exactly, and NumPy does not.
    is_exact = target.dtype == "i1" or result.tolist() == source.tolist()
    return result if is_exact and _is_ordinary(source) and _is_ordinary(result) else None


def band(site: Site, arrays: Sequence[Array]) -> Array | None:
    matrices, lower, upper = arrays
    if matrices.ndim < 2 or lower.ndim or upper.ndim or not _is_small_and_ordinary(matrices):
        return None
    height, width = matrices.shape[-2:]
    if lower > height or upper > width:
        return None
    rows, columns = np.indices((height, width))
    is_kept = ((lower < 0) | (rows - columns <= lower)) & ((upper < 0) | (columns - rows <= upper))
    return np.where(is_kept, matrices, np.zeros_like(matrices))


def main_diagonal(site: Site, arrays: Sequence[Array]) -> Array | None:
    """For MatrixSetDiag. Other diagonals are not folded."""
    matrices, diagonal, *offset = arrays
    if matrices.ndim < 2 or any(each.shape or each != 0 for each in offset):
        return None
    length = min(matrices.shape[-2:])
    if diagonal.shape != (*matrices.shape[:-2], length):
        return None
    if not (_is_small_and_ordinary(matrices) and _is_ordinary(diagonal)):
        return None
    result = matrices.copy()
    result[..., np.arange(length), np.arange(length)] = diagonal
    return result


def nonzero(site: Site, arrays: Sequence[Array]) -> Array | None:
    is_foldable = arrays[0].ndim and _is_small_and_ordinary(arrays[0])
    return np.argwhere(arrays[0]).astype(np.int64) if is_foldable else None


def filled(value: int) -> FoldRule:
    def fold(site: Site, arrays: Sequence[Array]) -> Array | None:
        is_number = site.types[0].dtype in _NUMBERS
        return np.full_like(arrays[0], value) if is_number else None

    return fold


def _is_small_and_ordinary(array: Array) -> bool:
    return array.size <= MOST_ELEMENTS and _is_ordinary(array)


def _is_ordinary(array: Array) -> bool:
    """Devices differ in what they do to NaNs and denormals."""
    if array.dtype.kind != "f":
        return array.dtype.kind in "biu"
    return bool(((array == 0) | (np.abs(array) >= np.finfo(array.dtype).tiny)).all())


def _elements(site: Site, index: int, array: Array) -> Elements | None:
    if site.types[index].dtype not in _INTEGERS or array.size > MOST_ELEMENTS:
        return None
    return tuple([int(each) for each in array.ravel().tolist()])


def _evaluate(
    site: Site, arrays: Sequence[Array], known: Sequence[Elements | None]
) -> list[Known] | None:
    """The results, if the op's shape rule gives every element of them."""
    types = [tensor_type(t.element, a.shape) for t, a in zip(site.types, arrays, strict=True)]
    rule = record_of(site.kind).shape
    assert rule is not None
    try:
        inferred = rule(Site(site.kind, site.attrs, types, known, site.results))
    except (ShapeMismatchError, ArithmeticError, LookupError, TypeError, ValueError):
        return None  # The op fails, or a graph typed by hand has its operands wrong.
    results = []
    for each in inferred if isinstance(inferred, list) else [inferred] * len(site.results):
        if not isinstance(each, Known):
            return None
        if None in each.elements or len(each.elements) != size_of(each.shape):
            return None
        results.append(each)
    return results if len(results) == len(site.results) else None
