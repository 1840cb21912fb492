"""Proposes which ops of a block share a launch, and an order for the launches. Changes nothing."""

import heapq
from collections.abc import Sequence

from partitioner.analysis.effects import EffectAnalysis
from partitioner.analysis.ordering import effect_predecessors
from partitioner.ir import Block
from partitioner.ir.topological import predecessors

Needs = list[list[int]]
"""For each op of a block but its terminator, the positions of the ops that it must follow."""

Groups = list[list[int]]
"""All positions, in an order that the edges allow. An op with no device is a group of its own."""


def needs_of(block: Block, analysis: EffectAnalysis) -> Needs:
    ops = block.ops[:-1]
    position = {op: index for index, op in enumerate(ops)}
    effects = effect_predecessors(ops, analysis.of, world_touches_all=True)
    return [[position[each] for each in (*predecessors(op), *effects.get(op, ()))] for op in ops]


def group_in_listed_order(devices: Sequence[str], needs: Needs) -> Groups:
    """Adds each op to its device's latest group, if it needs nothing else since that began.

    Every edge then leads to a group that began later, so there is no cycle.
    """
    groups: Groups = []
    group_of: list[int] = []
    latest: dict[str, int] = {}
    for index, device in enumerate(devices):
        at = latest.get(device, -1)
        if at < 0 or any(group_of[each] > at for each in needs[index]):
            at = len(groups)
            groups.append([])
            if device:
                latest[device] = at
        groups[at].append(index)
        group_of.append(at)
    return _at_last_members(groups, group_of, needs)


def _at_last_members(groups: Groups, group_of: list[int], needs: Needs) -> Groups:
    """Lists each group where its last op stood, or as soon after that as its inputs allow."""
    between = [
        [group_of[each] for index in group for each in needs[index] if group_of[each] != at]
        for at, group in enumerate(groups)
    ]
    waiting, followers = _invert(between)
    ready = sorted(group[-1] for at, group in enumerate(groups) if not waiting[at])
    ordered = []
    while ready:
        at = group_of[heapq.heappop(ready)]
        ordered.append(groups[at])
        for each in followers[at]:
            waiting[each] -= 1
            if not waiting[each]:
                heapq.heappush(ready, groups[each][-1])
    return ordered


def group_by_turns(devices: Sequence[str], needs: Needs) -> Groups:
    """Lets the devices take turns, each running all that it can, wherever that is listed."""
    waiting, followers = _invert(needs)
    ready: dict[str, list[int]] = {device: [] for device in ("", *devices)}
    turns: list[int] = []

    def release(index: int) -> None:
        heapq.heappush(ready[devices[index]], index)
        heapq.heappush(turns, index)

    def drain(device: str) -> list[int]:
        done = []
        while ready[device]:
            done.append(heapq.heappop(ready[device]))
            waiting[done[-1]] = -1
            for each in followers[done[-1]]:
                waiting[each] -= 1
                if not waiting[each]:
                    release(each)
        return done

    for index in range(len(devices)):
        if not waiting[index]:
            release(index)
    groups: Groups = []
    while turns:
        groups += [[index] for index in drain("")]
        first = heapq.heappop(turns)
        if not waiting[first]:
            groups.append(drain(devices[first]))
    return groups


def _invert(needs: Needs) -> tuple[list[int], Needs]:
    """How many edges each position waits for, and the positions that wait for it."""
    followers: Needs = [[] for _ in needs]
    for index, needed in enumerate(needs):
        for each in needed:
            followers[each].append(index)
    return [len(needed) for needed in needs], followers
