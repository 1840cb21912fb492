"""A sparse dataflow solver. `partitioner.ops.flow` gives it the edges through regions."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

P = TypeVar("P", bound=Hashable)
F = TypeVar("F")


def solve(
    seeds: Iterable[tuple[P, F]],
    transfer: Callable[[P, F], Iterable[tuple[P, F]]],
    join: Callable[[F, F], F] = lambda old, new: old,
) -> dict[P, F]:
    """The least fixed point, in either direction, for the points that a fact reaches.

    A point is usually a value. `transfer` gives what one point's fact implies for others, and
    `join` must be monotone. Points are visited breadth first, so by default each keeps the fact of
    the nearest seed.
    """
    facts: dict[P, F] = {}
    worklist: deque[P] = deque()
    queued: set[P] = set()
    implied = seeds
    while True:
        for point, fact in implied:
            if point in facts:
                fact = join(facts[point], fact)
                if fact == facts[point]:
                    continue
            facts[point] = fact
            if point not in queued:
                queued.add(point)
                worklist.append(point)
        if not worklist:
            return facts
        point = worklist.popleft()
        queued.remove(point)
        implied = transfer(point, facts[point])


def reachable(seeds: Iterable[P], successors: Callable[[P], Iterable[P]]) -> dict[P, None]:
    """The seeds and all that they lead to, breadth first."""
    found = dict.fromkeys(seeds)
    queue = list(found)
    for point in queue:  # The list grows as it is read.
        for each in successors(point):
            if each not in found:
                found[each] = None
                queue.append(each)
    return found
