"""Proposes which ops of a block share a launch, and an order for the launches. Changes nothing."""

import itertools
from collections.abc import Sequence

from partitioner.analysis.dependences import DependenceGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.analysis.scheduler import Dag, list_schedule
from partitioner.ir import Block

Needs = list[list[int]]
"""For each op of a block but its terminator, the positions of the ops that it must follow."""

Groups = list[list[int]]
"""All positions, in an order that the edges allow. An op with no device is a group of its own."""

_LONGEST_SEARCH = 256
"""How many edges are followed to show that an op may join a group. It keeps the time linear."""


def needs_of(block: Block, analysis: EffectAnalysis) -> tuple[Needs, Needs]:
    """All that each op must follow, and the part of that which its effects ask for."""
    ops = block.ops[:-1]
    position = {op: index for index, op in enumerate(ops)}
    graph = DependenceGraph(ops, analysis.of)
    needs = [[position[each] for each in graph.predecessors(op)] for op in ops]
    return needs, [[position[each] for each in graph.effects.get(op, ())] for op in ops]


def group_in_listed_order(devices: Sequence[str], needs: Needs, effects: Needs) -> Groups:
    """Adds each op to its device's latest group, as TensorFlow does.

    It starts a new group if the op needs something outside that needs the group, or follows an
    effect that is listed after the group.
    """
    groups: Groups = []
    group_of: list[int] = []
    latest: dict[str, int] = {}
    order = _GroupOrder()
    for index, device in enumerate(devices):
        at = latest.get(device, -1)
        needed = {group_of[each] for each in needs[index]} - {at}
        if at < 0 or max(effects[index], default=0) > groups[at][-1] or not order.link(needed, at):
            at = order.add()
            order.link({group_of[each] for each in needs[index]}, at)
            groups.append([])
            if device:
                latest[device] = at
        groups[at].append(index)
        group_of.append(at)
    return _at_last_members(groups, group_of, needs)


class _GroupOrder:
    """The edges between groups, and ranks that grow along every edge."""

    def __init__(self) -> None:
        self._ranks: list[int] = []
        self._followers: list[set[int]] = []
        self._clock = itertools.count()

    def add(self) -> int:
        self._ranks.append(next(self._clock))
        self._followers.append(set())
        return len(self._ranks) - 1

    def link(self, sources: set[int], target: int) -> bool:
        """Adds an edge from each source, unless that may make a cycle."""
        if any(self._ranks[each] > self._ranks[target] for each in sources):
            reached, pending, steps = {target}, [target], 0
            while pending:
                followers = self._followers[pending.pop()]
                steps += len(followers)
                if steps > _LONGEST_SEARCH or not sources.isdisjoint(followers):
                    return False
                pending += followers - reached
                reached |= followers
            for each in sorted(reached, key=self._ranks.__getitem__):
                self._ranks[each] = next(self._clock)
        for each in sources:
            self._followers[each].add(target)
        return True


def _at_last_members(groups: Groups, group_of: list[int], needs: Needs) -> Groups:
    """Lists each group where its last op stood, or as soon after that as its inputs allow."""
    between = [
        [group_of[each] for index in group for each in needs[index] if group_of[each] != at]
        for at, group in enumerate(groups)
    ]
    return [groups[at] for (at,) in list_schedule(Dag(between), [each[-1] for each in groups])]


def group_by_turns(devices: Sequence[str], needs: Needs) -> Groups:
    """Lets the devices take turns, each running all that it can, wherever that is listed."""
    lanes = [device or None for device in devices]
    return list_schedule(Dag(needs), [lane is not None for lane in lanes], lanes)
