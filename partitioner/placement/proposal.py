"""Proposes a device for each op of a block, and the launches that hold them."""

from collections.abc import Sequence
from typing import NamedTuple

from partitioner.analysis.scheduler import Dag
from partitioner.diagnostics import count, quote
from partitioner.dialects.device_names import (
    ARGUMENT_DEVICE,
    DeviceName,
    canonical_device,
    parse_device,
)
from partitioner.ir import Argument, Block, Operation, Value
from partitioner.ir.rewrite import inputs_of
from partitioner.ops import traits
from partitioner.ops.costs import Sizes
from partitioner.placement.abilities import Abilities, Ability
from partitioner.placement.costs import work_of
from partitioner.placement.pins import Pins
from partitioner.placement.schedule import HOST, UNPLACED, schedule, split
from partitioner.placement.targets import Description, Target
from partitioner.placement.weighing import Flow, Scales, Tensor, total_cost

_CONSTANT = Ability((UNPLACED,), "it is a small constant, which each launch that uses it repeats")
_BESIDE = Ability((UNPLACED,), "it stays with its operand")


class Proposal(NamedTuple):
    """Ops are given by their positions in the block."""

    groups: list[list[int]]
    """The launches in an order that has no cycle. An op with no device is a group of its own."""
    devices: list[str]
    reasons: list[str]


class Proposer:
    """A lane is a device's name, by number. The first lanes are those of the targets."""

    def __init__(self, description: Description, pins: Pins) -> None:
        self._targets, self._ignore_costs = description
        self._pins, self._abilities = pins, Abilities(self._targets)
        self._sizes = Sizes()
        self._lanes = {each.device: lane for lane, each in enumerate(self._targets)}
        self._names = list(self._lanes)
        self._hardware = list(self._targets)
        self._sites = list(range(len(self._targets)))

    def propose(self, block: Block, needs: list[list[int]]) -> Proposal:
        """`needs` lists, for each op but the terminator, the earlier ops that it must follow."""
        ops, dag = block.ops[:-1], Dag(needs)
        abilities = [self._ability(op) for op in ops]
        makers = self._annotated(block)
        for index, maker in makers.items():
            abilities[index] = _BESIDE if maker is None else abilities[maker]
        choices = [each.lanes for each in abilities]
        lanes = (
            self._fewest(dag, choices)
            if self._ignore_costs
            else self._cheapest(block, dag, choices)
        )
        for index, maker in makers.items():
            lanes[index] = UNPLACED if maker is None else lanes[maker]
        reasons = self._explain(abilities, lanes)
        groups = self._within_sizes(dag, lanes, choices, reasons)
        if makers:
            groups = _rejoined(groups, makers, lanes, reasons)
        return Proposal(
            groups, ["" if at == UNPLACED else self._names[at] for at in lanes], reasons
        )

    def _annotated(self, block: Block) -> dict[int, int | None]:
        """For each annotation that is free to move, the op of the block that makes its operand."""
        if not block.may_hold(traits.ANNOTATES_OPERAND):
            return {}
        position: dict[Operation | None, int] = {op: at for at, op in enumerate(block.ops[:-1])}
        return {
            at: position.get(op.operands[0].op)
            for at, op in enumerate(block.ops[:-1])
            if op.kind in traits.ANNOTATES_OPERAND and len(op.operands) == 1
            if not (op.controls or self._pins.of(op))
        }

    def _ability(self, op: Operation) -> Ability:
        if self._pins.goes_with_users(op):
            return _CONSTANT
        pin = self._pins.of(op)
        if pin is None:
            return self._abilities.of(op)
        return Ability((self._lane(pin.device) if pin.device else UNPLACED,), pin.reason)

    def _lane(self, name: str) -> int:
        """A device that is no target costs as the target that it is another name for, if any."""
        if name not in self._lanes:
            self._lanes[name] = len(self._names)
            self._names.append(name)
            alike = (at for at, each in enumerate(self._targets) if _is_on(name, each))
            self._sites.append(next(alike, len(self._hardware)))
            if self._sites[-1] == len(self._hardware):
                self._hardware.append(Target(name))
        return self._lanes[name]

    def _starts(self, choices: Sequence[tuple[int, ...]]) -> list[list[int]]:
        """For each accelerator, a placement that uses it wherever it can, else the fastest."""
        starts: list[list[int]] = []
        for lane in range(1, len(self._targets)) or [HOST]:
            start = [lane if lane in each else each[0] for each in choices]
            if start not in starts:
                starts.append(start)
        return starts

    def _fewest(self, dag: Dag, choices: list[tuple[int, ...]]) -> list[int]:
        def launches(lanes: list[int]) -> int:
            return sum(lanes[group[0]] > HOST for group in schedule(dag, lanes))

        starts = self._starts(choices)
        return min(starts, key=launches) if len(starts) > 1 else starts[0]

    def _cheapest(self, block: Block, dag: Dag, choices: list[tuple[int, ...]]) -> list[int]:
        if all(len(each) == 1 for each in choices):
            return [each[0] for each in choices]
        flow = self._flow(block, choices)
        best = [HOST if HOST in each else each[0] for each in flow.choices]
        least = total_cost(flow, best)
        for lanes in self._starts(flow.choices):
            if (cost := Scales(flow, lanes).improve(dag)) < least:
                best, least = lanes, cost
        return best[: len(choices)]

    def _flow(self, block: Block, choices: list[tuple[int, ...]]) -> Flow:
        """Results go to the host, and inputs come from it unless they name their device."""
        position = {op: index for index, op in enumerate(block.ops)}
        outside = len(choices)
        choices = [*choices, (HOST,)]
        users: dict[Value, list[int]] = {}
        for index, op in enumerate(block.ops):
            for value in inputs_of(op):
                known = users.setdefault(value, [])
                if not known or known[-1] != index:
                    known.append(index)
        tensors = []
        for value, some in users.items():
            if value.type.is_resource or (value.op and self._pins.goes_with_users(value.op)):
                continue
            maker = position.get(value.op, outside) if value.op else outside
            if isinstance(value, Argument) and (name := value.attrs.string(ARGUMENT_DEVICE)):
                maker = len(choices)
                choices.append((self._lane(canonical_device(name)),))
            tensors.append(Tensor(maker, some, self._sizes[value.type][1]))
        work = [work_of(op, self._sizes) for op in block.ops[:-1]]
        return Flow(work, choices, tensors, [*self._sites, HOST], self._hardware)

    def _explain(self, abilities: list[Ability], lanes: list[int]) -> list[str]:
        pairs = list(zip(abilities, lanes, strict=True))
        texts = {}
        for ability, lane in dict.fromkeys(pairs):
            text = ability.reason
            if lane != ability.lanes[0]:
                chosen, first = (quote(self._targets[at].name) for at in (lane, ability.lanes[0]))
                text = f"with copies counted, it costs less on {chosen} than on {first}"
                if self._ignore_costs:
                    text = f"{chosen} runs it too, and makes fewer clusters than {first}"
            texts[ability, lane] = text
        return [texts[pair] for pair in pairs]

    def _within_sizes(
        self, dag: Dag, lanes: list[int], choices: list[tuple[int, ...]], reasons: list[str]
    ) -> list[list[int]]:
        """Gives too small launches to the host where they stand, which cannot make a cycle."""
        joined: list[list[int]] = []
        for group in schedule(dag, lanes):
            for part in self._split(group, lanes[group[0]]):
                target = self._target_of(lanes[part[0]])
                least = target.min_cluster_size if target else 1
                if target and len(part) < least and all(HOST in choices[at] for at in part):
                    reason = (
                        f"its cluster on {quote(target.name)} would have"
                        f" {count(len(part), 'op')}, and the smallest allowed has {least}"
                    )
                    for index in part:
                        lanes[index], reasons[index] = HOST, reason
                if joined and lanes[joined[-1][0]] == lanes[part[0]] == HOST:
                    joined[-1] += part
                else:
                    joined.append(part)
        return [part for group in joined for part in self._split(sorted(group), lanes[group[0]])]

    def _target_of(self, lane: int) -> Target | None:
        return None if lane == UNPLACED else self._hardware[self._sites[lane]]

    def _split(self, group: list[int], lane: int) -> list[list[int]]:
        target = self._target_of(lane)
        if target is None:
            return [[index] for index in group]
        return split(group, target.min_cluster_size, target.max_cluster_size)


def _rejoined(
    groups: list[list[int]], makers: dict[int, int | None], lanes: list[int], reasons: list[str]
) -> list[list[int]]:
    """Moves each annotation into its operand's launch. It needs nothing else, so no cycle forms."""
    number = {index: at for at, group in enumerate(groups) for index in group}
    for index, maker in makers.items():
        reasons[index] = _BESIDE.reason
        if maker is not None and lanes[maker] != UNPLACED:
            number[index], lanes[index] = number[maker], lanes[maker]
    joined: list[list[int]] = [[] for _ in groups]
    for index in sorted(number):
        joined[number[index]].append(index)
    return [group for group in joined if group]


def _is_on(name: str, target: Target) -> bool:
    """Whether the name is the target's, if what either leaves open is taken as the first."""
    own, other = (parse_device(each) or DeviceName() for each in (target.device, name))
    return (
        (other.type or "CPU") == own.type
        and (other.number or 0, other.task or 0) == (own.number or 0, own.task or 0)
        and (other.job == own.job or None in (other.job, own.job))
    )
