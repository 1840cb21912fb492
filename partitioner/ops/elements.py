"""Moves the partly known values of small tensors, without NumPy."""

from collections.abc import Sequence

from partitioner.ir.types import Dims
from partitioner.ops.shaping import MOST_ELEMENTS, Elements, Inferred, Known, Site, size_of


def is_small(shape: Dims | None) -> bool:
    """Whether values are tracked at this shape. No size of it is too long to loop over."""
    if shape is None or not 0 <= size_of(shape) <= MOST_ELEMENTS:
        return False
    return 0 not in shape or (
        min(shape) == 0 and size_of([each or 1 for each in shape]) <= MOST_ELEMENTS
    )


def tracked(site: Site, index: int, result: Dims | None) -> Elements | None:
    """An operand's values, if some are known and a result of this shape can hold them."""
    values = site.known[index]
    return values if values and is_small(result) else None


def reshaped(site: Site, shape: Dims | None) -> Inferred:
    """The first operand's values in another shape."""
    values = site.known[0]
    if values is None or shape is None or size_of(shape) != len(values):
        return shape
    return Known(shape, values)


def pick(
    values: Elements, shape: Dims, picks: Sequence[Sequence[int]], order: Sequence[int] = ()
) -> Elements:
    """The values at each combination of `picks`, which has a list of indices for each axis.

    `order` lists the axes from the outermost of the result to the innermost.
    """
    offsets = [0]
    for axis in order or range(len(shape)):
        stride = size_of(shape[axis + 1 :])
        offsets = [offset + each * stride for offset in offsets for each in picks[axis]]
    return tuple([values[each] for each in offsets])


def pick_along(values: Elements, shape: Dims, axis: int, indices: Sequence[int]) -> Elements:
    return pick(values, shape, [indices if i == axis else range(n) for i, n in enumerate(shape)])


def spread(site: Site, index: int, shape: Dims) -> Elements:
    """An operand's values, broadcast to a small shape."""
    values, own, size = site.known[index], site.shape(index), size_of(shape)
    if values is None or own is None:
        return (None,) * size
    if len(values) == size:
        return values
    if len(values) == 1:
        return values * size
    own = (1,) * (len(shape) - len(own)) + own
    picks = [[0] * b if a == 1 else list(range(b)) for a, b in zip(own, shape, strict=True)]
    return pick(values, own, picks)


def interleave(parts: Sequence[Elements], rows: int) -> Elements:
    """The first row of every part, then the second, and so on."""
    joined: list[int | None] = []
    for row in range(rows):
        for part in parts:
            width = len(part) // rows
            joined += part[row * width : (row + 1) * width]
    return tuple(joined)


def replaced(shape: Dims, axis: int, *sizes: int) -> Dims:
    """The shape with any number of sizes in place of one."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])
