"""Keeps what is known of each value, and widens it as more arrives where values merge.

The first fact to arrive at a merge point is assumed. Each later one can only widen it, and then
only the ops that depend on it run again. A value can widen just a few times, so the work is linear,
however deep loops nest.
"""

import heapq
from collections.abc import Mapping

from partitioner.analysis.dataflow import reachable
from partitioner.dialects import executor
from partitioner.inference.evaluator import Evaluator
from partitioner.inference.handles import Handles, assigned_type, holding, part_of
from partitioner.inference.lattice import Fact, is_container, join_facts, meet
from partitioner.inference.result import Inference
from partitioner.ir import Operation, Type, Value
from partitioner.ir.types import Dims, handle_type, join, tensor_type


class Propagation:
    def __init__(self, found: Inference, handles: Handles, evaluator: Evaluator) -> None:
        self._found = found
        self._handles = handles
        self._evaluator = evaluator
        self._seeds: dict[Value, Type] = {}
        self._evaluated: list[Operation] = []
        self._numbers: dict[Operation, int] = {}
        """Positions in `_evaluated`, filled only once something widens."""
        self._stale: list[int] = []
        self._queued: set[int] = set()
        self._flows: dict[Value, list[Value]] = {}
        """For a value, the merge points that it reaches."""
        self._merged: set[Value] = set()
        """The merge points that something has reached."""
        self._ties: dict[Value, list[Value]] = {}
        """The values that the verifier wants to have one type."""
        self._pinned: list[Value] = []
        self.assignments = set(handles.assignments)
        self._written: dict[Value, Type | None] = {}
        """For a handle, what the values that may be assigned to its variable have in common."""
        self._resized: dict[Value, None] = {}
        """The handles whose variable may not keep the shape that they declare."""

    def seed(self, shapes: Mapping[Value, Dims]) -> None:
        seeds = self._seeds = self._handles.types_from_uses()
        for value, shape in shapes.items():
            type = seeds.get(value, value.type)
            if not type.is_resource:
                seeds[value] = tensor_type(type.element, shape)
            elif type.subtypes:
                given = tensor_type(type.subtypes[0].element, shape)
                held = meet(type.subtypes[0], given)
                if held is None:
                    self._found.contradicted[value] = type.subtypes[0]
                seeds[value] = holding(type, held or given)
        for value, type in seeds.items():
            self._set(value, (type, None))

    def settle(self) -> None:
        """Runs the stale ops until nothing widens."""
        for op in self._handles.assignments:
            self._assign(op)
        while self._stale:
            number = heapq.heappop(self._stale)
            self._queued.remove(number)
            self._evaluate_again(self._evaluated[number])
        self._keep_valid()
        elements = self._found.elements
        for value in [each for each in elements if is_container(each.type)]:
            del elements[value]

    def _start(self, value: Value) -> Type:
        """What is known of a value before any inference."""
        return self._seeds.get(value) or self._found.declared.get(value) or value.type

    def _fact(self, value: Value) -> Fact:
        return value.type, self._found.elements.get(value)

    def _set(self, value: Value, fact: Fact) -> None:
        type, elements = fact
        if type is not value.type:
            self._found.declared.setdefault(value, value.type)
            value.type = type
        if elements is not None:
            self._found.elements[value] = elements

    def _assign(self, op: Operation) -> None:
        """Widens each variable that the op may write, so that it can hold the new value."""
        stored = assigned_type(op)
        pending = [(each, stored) for each in op.operands if each.type.is_resource]
        if stored is not None:
            del pending[1:]
        while pending:
            handle, type = pending.pop()
            if handle in self._written:
                old = self._written[handle]
                type = join(old, type) if old and type and old.dtype == type.dtype else None
                if type is old:
                    continue
            self._written[handle] = type
            if handle.type.is_resource and len(handle.type.subtypes) == 1:
                held = handle.type.subtypes[0]
                wider = join(held, type or tensor_type(held.element))
                if wider is not held:
                    self._resized[handle] = None
                    was_evaluated = self._number_of(handle.op) >= 0
                    self._widen(handle, (holding(handle.type, wider), None), was_evaluated)
            part = type and part_of(handle, type)
            pending += [(each, part) for each in self._handles.aliases(handle)]

    def evaluate_first(self, op: Operation) -> None:
        outcome = self._evaluator.outcome(op, [result.type for result in op.results])
        self._evaluated.append(op)
        for index, result in enumerate(op.results):
            self._set(result, outcome.facts[index])
        if outcome.mismatch:
            self._found.mismatches[op] = outcome.mismatch

    def _evaluate_again(self, op: Operation) -> None:
        if op in self.assignments:
            self._assign(op)
        declared = [self._start(result) for result in op.results]
        if self._resized and any(each in self._resized for each in op.operands):
            declared = [self._distrust(each) for each in op.results]
        outcome = self._evaluator.outcome(op, declared)
        for index, result in enumerate(op.results):
            self._widen(result, outcome.facts[index], was_evaluated=True)
        self._found.mismatches.pop(op, None)
        if outcome.mismatch:
            self._found.mismatches[op] = outcome.mismatch

    def connect(self, source: Value, point: Value) -> None:
        self._flows.setdefault(source, []).append(point)
        is_back_edge = source.op is not None and source.op.kind == executor.SOURCE
        if not is_back_edge or source in self._merged:
            self._widen(point, self._arriving(source, point))

    def _arriving(self, source: Value, point: Value) -> Fact:
        start = self._distrust(point) if source in self._resized else self._start(point)
        type = meet(start, self._evaluator.type_of(source))
        if type is None:
            return start, None
        is_same = type is source.type or is_container(type)
        return type, self._found.elements.get(source) if is_same else None

    def _distrust(self, value: Value) -> Type:
        """What a value declares, without its claim on the shape of a variable that is resized."""
        start = self._start(value)
        if not start.is_resource:
            return start
        self._resized[value] = None
        held = [tensor_type(each.element) for each in start.subtypes]
        return tensor_type(handle_type("resource", held), start.shape)

    def leave_open(self, point: Value) -> None:
        """Anything of its declared type may arrive."""
        self._widen(point, (self._start(point), None))

    def _widen(self, first: Value, arrived: Fact, was_evaluated: bool = False) -> None:
        pending = [(first, arrived)]
        while pending:
            value, fact = pending.pop()
            if value in self._merged or (was_evaluated and value is first):
                old = self._fact(value)
                fact = join_facts(old, fact)
                if fact[0] is old[0] and fact[1] == old[1]:
                    continue
                self._found.elements.pop(value, None)
                for user in value.users:
                    number = self._number_of(user)
                    if number >= 0 and number not in self._queued:
                        self._queued.add(number)
                        heapq.heappush(self._stale, number)
            self._merged.add(value)
            self._set(value, fact)
            for point in self._flows.get(value, ()):
                pending.append((point, self._arriving(value, point)))

    def _number_of(self, op: Operation | None) -> int:
        """-1 unless the op's rule has been applied."""
        if op is None or op.regions:
            return -1
        for number in range(len(self._numbers), len(self._evaluated)):
            self._numbers[self._evaluated[number]] = number
        return self._numbers.get(op, -1)

    def pin(self, values: list[Value]) -> None:
        """These must keep the types that they declare."""
        self._pinned.extend(values)

    def tie(self, one: Value, other: Value) -> None:
        self._ties.setdefault(one, []).append(other)
        self._ties.setdefault(other, []).append(one)

    def _keep_valid(self) -> None:
        """Undoes what would need a Cast: the pass adds no op."""
        ties, declared = self._ties, self._found.declared
        for handle in self._resized:  # The graph's own claims stay, though nothing rests on them.
            claimed = declared.get(handle, handle.type)
            handle.type = meet(claimed, handle.type) or claimed
        unequal = [v for v, others in ties.items() if any(o.type is not v.type for o in others)]
        for value in reachable(self._pinned + unequal, lambda value: ties.get(value, [])):
            value.type = declared.pop(value, value.type)
