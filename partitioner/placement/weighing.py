"""Weighs compute against copies, by moving sets of ops to another target while that pays.

The cost is the sum of each op's work over its device's speed, and of one copy for each tensor and
each other device that uses it. The search is local: each sweep is linear, and lowers the cost.
"""

from collections.abc import Sequence
from typing import NamedTuple

from partitioner.analysis.scheduler import Dag
from partitioner.placement.schedule import group_numbers, schedule
from partitioner.placement.targets import Target

_MOST_ROUNDS = 4
_WORTH_A_ROUND = 1e-3
"""The share of the cost that a round must save for another to follow."""
_LEAST_GAIN = 1e-9

Link = tuple[float, float]
"""What a copy to or from the host costs: once, and for each byte."""


class Tensor(NamedTuple):
    maker: int
    users: list[int]
    bytes: int


class Flow(NamedTuple):
    """A block as the cost model sees it. Positions past its ops stand for what is outside it."""

    work: list[float]
    choices: list[tuple[int, ...]]
    """For each position, the lanes that it may have, best first."""
    tensors: list[Tensor]
    sites: list[int]
    """For each lane, the index of its hardware in `hardware`. `UNPLACED` reads the last."""
    hardware: list[Target]


def total_cost(flow: Flow, lanes: Sequence[int]) -> float:
    sites, links = [flow.sites[lane] for lane in lanes], _links(flow)
    cost = sum([work / flow.hardware[at].speed for work, at in zip(flow.work, sites, strict=False)])
    for maker, users, size in flow.tensors:
        for site in {sites[each] for each in users}:
            if site != sites[maker]:
                cost += _copy_cost(links[sites[maker]], links[site], size)
    return cost


def _links(flow: Flow) -> list[Link]:
    return [(0, 0) if at.host else (at.transfer_latency, at.transfer_cost) for at in flow.hardware]


def _copy_cost(source: Link, target: Link, size: int) -> float:
    """A copy between two accelerators goes through the host."""
    return source[0] + target[0] + (source[1] + target[1]) * size


class Scales:
    """Improves `lanes` in place."""

    def __init__(self, flow: Flow, lanes: list[int]) -> None:
        self._flow, self._lanes, self._links = flow, lanes, _links(flow)
        self._made: list[list[int]] = [[] for _ in lanes]
        self._used: list[list[int]] = [[] for _ in lanes]
        self._near: list[list[int]] = [[] for _ in lanes]
        self._users_at: list[dict[int, int]] = []
        self._saved = 0.0
        for number, (maker, users, _) in enumerate(flow.tensors):
            self._made[maker].append(number)
            self._near[maker] += users
            counts: dict[int, int] = {}
            for user in users:
                self._used[user].append(number)
                self._near[user].append(maker)
                site = flow.sites[lanes[user]]
                counts[site] = counts.get(site, 0) + 1
            self._users_at.append(counts)

    def improve(self, dag: Dag) -> float:
        """Tries each launch's connected parts, single ops, and whole regions. Returns the cost."""
        lanes, cost = self._lanes, total_cost(self._flow, self._lanes)
        for _ in range(_MOST_ROUNDS):
            self._saved = 0.0
            launch_of = group_numbers(schedule(dag, lanes[: len(dag.needs)]), len(lanes))
            for part in self._connected(launch_of):
                self._move_if_cheaper(part)
            self._move_borders()
            for part in self._connected(lanes):
                self._move_if_cheaper(part)
            cost -= self._saved
            if self._saved <= cost * _WORTH_A_ROUND:
                break
        return cost

    def _copies(self, source: int, users_at: dict[int, int], size: int) -> float:
        cost = 0.0
        for site, users in users_at.items():
            if users and site != source:
                cost += _copy_cost(self._links[source], self._links[site], size)
        return cost

    def _connected(self, label: Sequence[int]) -> list[list[int]]:
        """The sets of movable ops that have one label and are joined by tensors."""
        is_free, parts = [len(each) > 1 for each in self._flow.choices], []
        for start in range(len(is_free)):
            if is_free[start]:
                is_free[start], part, own = False, [start], label[start]
                for index in part:  # The list grows as it is read.
                    for each in self._near[index]:
                        if is_free[each] and label[each] == own:
                            is_free[each] = False
                            part.append(each)
                parts.append(part)
        return parts

    def _move_borders(self) -> None:
        """Tries single ops beside a copy, and then the neighbours of those that moved."""
        flow, lanes = self._flow, self._lanes
        pending: list[int] = []
        for tensor, counts in zip(flow.tensors, self._users_at, strict=True):
            if counts.get(flow.sites[lanes[tensor.maker]]) != len(tensor.users):
                pending += (tensor.maker, *tensor.users)
        pending = list(dict.fromkeys(pending))
        seen = set(pending)
        for index in pending:  # The list grows as it is read.
            if len(flow.choices[index]) > 1 and self._move_if_cheaper([index]):
                pending += [each for each in dict.fromkeys(self._near[index]) if each not in seen]
                seen.update(self._near[index])

    def _move_if_cheaper(self, part: list[int]) -> bool:
        flow, lanes = self._flow, self._lanes
        choices = {flow.choices[index] for index in part}
        shared = [lane for lane in flow.choices[part[0]] if all(lane in each for each in choices)]
        if len(shared) < 2:
            return False
        lane, inside = lanes[part[0]], set(part)
        old = flow.sites[lane]
        moving = {each: 0 for index in part for each in self._made[index]}
        for index in part:
            for each in self._used[index]:
                moving[each] = moving.get(each, 0) + 1
        border = [
            (tensor, self._users_at[each], users)
            for each, users in moving.items()
            if (tensor := flow.tensors[each]).maker not in inside or users < len(tensor.users)
        ]
        work = sum([flow.work[index] for index in part])

        def cost_at(site: int) -> float:
            cost = work / flow.hardware[site].speed
            for tensor, counts, users in border:
                after = {**counts, old: counts.get(old, 0) - users}
                after[site] = after.get(site, 0) + users
                source = site if tensor.maker in inside else flow.sites[lanes[tensor.maker]]
                cost += self._copies(source, after, tensor.bytes)
            return cost

        now = cost_at(old)
        rivals = [at for at in shared if at != lane and work / flow.hardware[at].speed < now]
        least, best = min([(cost_at(flow.sites[at]), at) for at in rivals], default=(now, lane))
        if least >= now * (1 - _LEAST_GAIN):
            return False
        self._saved += now - least
        new = flow.sites[best]
        for each, users in moving.items():
            if users:
                counts = self._users_at[each]
                counts[old] -= users
                counts[new] = counts.get(new, 0) + users
        for index in part:
            lanes[index] = best
        return True
