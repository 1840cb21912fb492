"""The accesses to each variable in order, kept up to date while they move."""

import bisect
import sys
from collections.abc import Callable, Container, Iterable

from partitioner.analysis.aliases import ANY, Variable, Variables
from partitioner.analysis.effects import EffectAnalysis, Effects
from partitioner.dialects import device
from partitioner.ir import Operation


class _Access:
    __slots__ = ("op", "owner", "position")

    def __init__(self, position: int, op: Operation, owner: object) -> None:
        self.position = position
        self.op = op
        self.owner = owner
        """What a search can leave it out by, such as its branch of a parallel_execute."""


def _position_of(access: _Access) -> int:
    return access.position


class AccessIndex:
    """Finds the first conflict in a stretch of a block without walking the stretch."""

    def __init__(self) -> None:
        self._positions: dict[Operation | None, int] = {None: 0}
        self._accesses: dict[Variable | None, list[_Access]] = {}
        """By variable. None lists all."""
        self._writes: dict[Variable | None, list[_Access]] = {}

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
            if by_branch and op.kind == device.PARALLEL_EXECUTE:
                for part in [each for region in op.regions for each in region.ops]:
                    index._record_effects(part, effects_of(part), op, part.block)
            else:
                index._record_effects(op, effects_of(op), op, None)
        return index

    @staticmethod
    def of_writes(ops: list[Operation], analysis: EffectAnalysis) -> "AccessIndex":
        """For searches of all the ops with `only_writes`."""
        return AccessIndex.of([op for op in ops if not analysis.only_reads(op)], analysis.of)

    def _record_effects(
        self, op: Operation, effects: Effects, at: Operation, owner: object
    ) -> None:
        self.record(op, effects.reads, False, at, owner)
        self.record(op, effects.writes, True, at, owner)

    def record(
        self,
        op: Operation,
        variables: Variables,
        writes: bool,
        at: Operation | None = None,
        owner: object = None,
    ) -> None:
        """Notes that `op` touches the variables in the place of `at`, or else at the start."""
        if variables:
            access = _Access(self._positions[at], op, owner)
            keys: list[Variable | None] = [None, *variables]
            for variable in keys:
                _insert(self._accesses, variable, access)
                if writes:
                    _insert(self._writes, variable, access)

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
        table = self._writes if only_writes else self._accesses
        keys: list[Variable | None] = [None] if ANY in variables else [ANY, *variables]
        found: _Access | None = None
        for variable in keys if variables else []:
            listed = table.get(variable, [])
            start_at = bisect.bisect_left(listed, low, key=_position_of) if low else 0
            for index in range(start_at, len(listed)):
                access = listed[index]
                if access.position > high:
                    break
                op, owner = access.op, access.owner
                is_there = op in self._positions if owner is None else owner not in other_than
                if is_there and op not in other_than:
                    found = access if found is None or _is_before(access, found) else found
                    break
        return None if found is None else found.op


def _insert(
    table: dict[Variable | None, list[_Access]], variable: Variable | None, access: _Access
) -> None:
    listed = table.get(variable)
    if listed is None:
        table[variable] = [access]
    elif listed[-1].position <= access.position:
        listed.append(access)
    else:
        bisect.insort(listed, access, key=_position_of)


def _is_before(one: _Access, other: _Access) -> bool:
    if one.position != other.position:
        return one.position < other.position
    return one.op.label < other.op.label
