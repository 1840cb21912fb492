"""Where the ops of one block touch each variable, kept up to date while accesses move."""

import bisect
from typing import NamedTuple

from partitioner.analysis.aliases import ANY, Variable, Variables
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device
from partitioner.ir import Block, Operation


class _Access(NamedTuple):
    position: int
    op: Operation
    branch: Block | None
    """The region, if the op at that position is a parallel_execute."""


def _position_of(access: _Access) -> int:
    return access.position


class Timeline:
    """Finds the first conflict in a stretch of the block without walking the stretch."""

    def __init__(self, block: Block, analysis: EffectAnalysis) -> None:
        self._positions = {op: position for position, op in enumerate(block.ops)}
        self._accesses: dict[tuple[Variable | None, bool], list[_Access]] = {}
        """By variable (None lists all), and by whether only writes are listed."""
        for op, position in self._positions.items():
            parts: list[tuple[Operation, Block | None]] = [(op, None)]
            if op.kind == device.PARALLEL_EXECUTE:
                parts = [(each, region) for region in op.regions for each in region.ops]
            for part, branch in parts:
                effects, access = analysis.of(part), _Access(position, part, branch)
                self._add(access, effects.reads, False)
                self._add(access, effects.writes, True)

    def _add(self, access: _Access, variables: Variables, writes: bool) -> None:
        for variable in (None, *variables) if variables else ():
            for only_writes in (False, True) if writes else (False,):
                listed = self._accesses.setdefault((variable, only_writes), [])
                bisect.insort(listed, access, key=_position_of)

    def record(
        self, op: Operation, variables: Variables, writes: bool, at: Operation, branch: Block | None
    ) -> None:
        """Notes that `op`, which is in or at `at`, now touches the variables there."""
        self._add(_Access(self._positions[at], op, branch), variables, writes)

    def forget(self, op: Operation) -> None:
        """Notes that the op has left its place in the block."""
        del self._positions[op]

    def conflict(
        self,
        variables: Variables,
        first: Operation,
        last: Operation,
        only_writes: bool = False,
        own_branch: Block | None = None,
    ) -> Operation | None:
        """An op from `first` to `last` that may touch the variables, other than their access.

        That access is `first` if `only_writes` (a read that is to move down), and else `last`.
        """
        start, end = self._positions[first], self._positions[last]
        found = []
        for variable in [None] if ANY in variables else [ANY, *variables]:
            listed = self._accesses.get((variable, only_writes), [])
            for index in range(bisect.bisect_left(listed, start, key=_position_of), len(listed)):
                position, op, branch = listed[index]
                if position > end or (op is last and not only_writes):
                    break
                is_there = branch is not own_branch if branch else op in self._positions
                if is_there:
                    found.append(listed[index])
                    break
        return min(found, key=lambda each: (each.position, each.op.label)).op if found else None
