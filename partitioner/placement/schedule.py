"""Groups ops that have their devices into few launches, in an order that has no cycle.

A path that leaves a device and comes back needs two launches there. So no grouping has fewer
launches on an accelerator than the path that enters it most often. `schedule` always serves the
op from which most entries remain, and so meets that bound if there is one accelerator. With
several the problem is NP-hard (it contains shortest common supersequence), and this is a heuristic.
"""

from collections.abc import Sequence

from partitioner.analysis.scheduler import Dag, list_schedule

HOST = 0
UNPLACED = -1
"""The lane of ops that go into no launch. Every lane above `HOST` is another device."""


def schedule(dag: Dag, lanes: Sequence[int]) -> list[list[int]]:
    """Groups of one lane each. An op needs only ops that are listed before it."""
    entries = _entries_ahead(dag, lanes)
    # On a tie the host goes first: what waits for it can then join the next launch.
    priorities = [
        (-len(lanes) - 1 if lane == UNPLACED else -ahead, lane > HOST)
        for lane, ahead in zip(lanes, entries, strict=True)
    ]
    return _sources_with_users(dag, lanes, list_schedule(dag, priorities, lanes))


def _entries_ahead(dag: Dag, lanes: Sequence[int]) -> list[int]:
    """For each op, the most launches off the host that a path from it passes, with its own."""
    entries = [0] * len(lanes)
    for index in range(len(lanes) - 1, -1, -1):
        lane = lanes[index]
        most = own = int(lane > HOST)
        for each in dag.followers[index]:
            ahead = entries[each] if lanes[each] == lane else entries[each] + own
            if ahead > most:
                most = ahead
        entries[index] = most
    return entries


def _sources_with_users(dag: Dag, lanes: Sequence[int], groups: list[list[int]]) -> list[list[int]]:
    """Moves ops that need nothing, such as weights, from the first launch to their first user's."""
    group_of = group_numbers(groups, len(lanes))
    moved: list[list[int]] = [[] for _ in groups]
    for index, lane in enumerate(lanes):
        at = group_of[index]
        if not dag.needs[index] and dag.followers[index]:
            first = min([group_of[each] for each in dag.followers[index]])
            at = first if lanes[groups[first][0]] == lane else at
        moved[at].append(index)
    return [group for group in moved if group]


def group_numbers(groups: list[list[int]], size: int) -> list[int]:
    numbers = [0] * size
    for at, group in enumerate(groups):
        for index in group:
            numbers[index] = at
    return numbers


def split(group: list[int], least: int, most: int | None) -> list[list[int]]:
    """The fewest runs of at most `most` ops. Only the last is below `least`, if one must be."""
    if most is None or len(group) <= most:
        return [group]
    parts = -(-len(group) // most)
    if len(group) // parts < least:
        return [group[start : start + most] for start in range(0, len(group), most)]
    cuts = [len(group) * part // parts for part in range(parts + 1)]
    return [group[cuts[part] : cuts[part + 1]] for part in range(parts)]
