"""What inference knows of a list, a tensor array or an optional, beyond its type.

It travels in the place of a tensor's values, packed as `(length, state, *sizes)`.
"""

from typing import Final, NamedTuple

from partitioner.ir.types import DYNAMIC, Dims, join_shapes
from partitioner.ops.shaping import Elements

_EMPTY: Final = 0
_RANKED: Final = 1

NO_VALUE: Final = (-1, _EMPTY)
"""The contents of an optional that has no value."""


class Contents(NamedTuple):
    length: int | None = None
    is_empty: bool = False
    """No element has been written yet."""
    written: Dims | None = None
    """What the shapes of all elements that were written have in common."""


def pack(contents: Contents) -> Elements | None:
    if contents.is_empty:
        return (contents.length, _EMPTY)
    if contents.written is not None:
        return (contents.length, _RANKED, *contents.written)
    return None if contents.length is None else (contents.length, None)


def unpack(packed: Elements | None) -> Contents:
    if packed is None:
        return Contents()
    sizes = tuple([DYNAMIC if each is None else each for each in packed[2:]])
    return Contents(packed[0], packed[1] == _EMPTY, sizes if packed[1] == _RANKED else None)


def join_contents(left: Contents, right: Contents) -> Contents:
    length = left.length if left.length == right.length else None
    if left.is_empty or right.is_empty:
        other = right if left.is_empty else left
        return Contents(length, other.is_empty, other.written)
    return Contents(length, False, join_shapes(left.written, right.written))
