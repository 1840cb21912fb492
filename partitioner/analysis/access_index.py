"""The accesses to each variable in order, kept up to date while they move."""

import bisect
import sys
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from partitioner.analysis.aliases import ANY, Variable, Variables
from partitioner.analysis.effects import Effects
from partitioner.dialects import device
from partitioner.ir import Operation


class _Access(NamedTuple):
    position: int
    op: Operation
    owner: object
    """What a search can leave it out by, such as its branch of a parallel_execute."""


def _position_of(access: _Access) -> int:
    return access.position


class AccessIndex:
    """Finds the first conflict in a stretch of a block without walking the stretch."""

    def __init__(self) -> None:
        self._positions: dict[Operation | None, int] = {None: 0}
        self._accesses: dict[tuple[Variable | None, bool], list[_Access]] = {}
        """By variable (None lists all), and by whether only writes are listed."""

    @staticmethod
    def of(
        ops: Iterable[Operation],
        effects_of: Callable[[Operation], Effects],
        by_branch: bool = False,
    ) -> "AccessIndex":
        """With `by_branch`, a parallel_execute's accesses are its ops', owned by their regions."""
        index = AccessIndex()
        for position, op in enumerate(ops):
            index._positions[op] = position
            is_split = by_branch and op.kind == device.PARALLEL_EXECUTE
            for part in [each for r in op.regions for each in r.ops] if is_split else (op,):
                effects, owner = effects_of(part), part.block if is_split else None
                if effects.reads or effects.writes:
                    index.record(part, effects.reads, False, op, owner)
                    index.record(part, effects.writes, True, op, owner)
        return index

    def record(
        self,
        op: Operation,
        variables: Variables,
        writes: bool,
        at: Operation | None = None,
        owner: object = None,
    ) -> None:
        """Notes that `op` touches the variables in the place of `at`, or else at the start."""
        access = _Access(self._positions[at], op, owner)
        for variable in (None, *variables) if variables else ():
            for only_writes in (False, True) if writes else (False,):
                listed = self._accesses.setdefault((variable, only_writes), [])
                bisect.insort(listed, access, key=_position_of)

    def forget(self, op: Operation) -> None:
        """Notes that the op has left its place in the block."""
        del self._positions[op]

    def first(
        self,
        variables: Variables,
        only_writes: bool = False,
        start: Operation | None = None,
        end: Operation | None = None,
        other_than: Container[object] = (),
    ) -> Operation | None:
        """The first op from `start` to `end`, both included, that may touch the variables.

        `other_than` holds ops and owners. Of several in one place, the least label is first.
        """
        low, high = self._positions[start], self._positions[end] if end else sys.maxsize
        found = []
        for variable in [None] if ANY in variables else [ANY, *variables] if variables else []:
            listed = self._accesses.get((variable, only_writes), [])
            for index in range(bisect.bisect_left(listed, low, key=_position_of), len(listed)):
                position, op, owner = listed[index]
                if position > high:
                    break
                is_there = op in self._positions if owner is None else owner not in other_than
                if is_there and op not in other_than:
                    found.append(listed[index])
                    break
        return min(found, key=lambda each: (each.position, each.op.label)).op if found else None
