"""Pairs the things of an old graph with those of a new one."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T")


def pair(
    old: Sequence[T], new: Sequence[T], keys: Sequence[Callable[[T], Hashable]]
) -> list[tuple[T | None, T | None]]:
    """Each key pairs, in order, what the keys before it left. A key of None pairs nothing."""
    left = dict(enumerate(old))
    found: dict[int, T] = {}
    for key in keys:
        waiting: dict[Hashable, list[int]] = {}
        for index in reversed(left):
            waiting.setdefault(key(left[index]), []).append(index)
        waiting.pop(None, None)
        for index, each in enumerate(new):
            if index not in found and (candidates := waiting.get(key(each))):
                found[index] = left.pop(candidates.pop())
    removed = [(each, None) for each in left.values()]
    return [*[(found.get(index), each) for index, each in enumerate(new)], *removed]
