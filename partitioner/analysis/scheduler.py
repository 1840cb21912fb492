"""The list scheduler."""

import heapq
from collections.abc import Hashable, Sequence
from typing import Any


class Dag:
    """Nodes by their numbers, each with the nodes that it must follow."""

    def __init__(self, needs: list[list[int]]) -> None:
        self.needs = needs
        self.followers: list[list[int]] = [[] for _ in needs]
        for index, needed in enumerate(needs):
            for each in needed:
                self.followers[each].append(index)


def list_schedule(
    dag: Dag, priorities: Sequence[Any], lanes: Sequence[Hashable] | None = None
) -> list[list[int]]:
    """Groups of nodes, in an order that the edges allow. Nodes on or behind a cycle are left out.

    The ready node with the lowest priority goes next. It brings along, in order of their numbers,
    all nodes of its lane that can run without another lane's turn. One whose lane is None, like any
    node without `lanes`, is a group of its own.
    """
    waiting = [len(needed) for needed in dag.needs]
    ready: dict[Hashable, list[int]] = {}
    turns: list[tuple[Any, int]] = []
    groups: list[list[int]] = []

    def release(index: int) -> None:
        heapq.heappush(turns, (priorities[index], index))
        if lanes is not None and lanes[index] is not None:
            ready.setdefault(lanes[index], []).append(index)

    for index, count in enumerate(waiting):
        if not count:
            release(index)
    while turns:
        first = heapq.heappop(turns)[1]
        if waiting[first]:
            continue
        lane = None if lanes is None else lanes[first]
        group = [first] if lane is None else ready.pop(lane)
        for index in group:  # The list grows as it is read.
            waiting[index] = -1
            for each in dag.followers[index]:
                waiting[each] -= 1
                if not waiting[each]:
                    if lanes is not None and lane is not None and lanes[each] == lane:
                        group.append(each)
                    else:
                        release(each)
        groups.append(sorted(group))
    return groups
