"""Infers types through regions and calls, by sparse optimistic propagation.

One walk evaluates each op in order, and enters a callee at its first call. Where values merge (the
arguments of a function, the variables of a loop, the results of a branch) the first to arrive is
assumed. Each later one can only widen it, and then only the ops that depend on it run again. A
value can widen just a few times, so the work is linear, however deep loops nest.
"""

import heapq
from collections.abc import Mapping
from typing import Final

from partitioner.analysis.dataflow import reachable
from partitioner.dialects import device, executor, tf
from partitioner.dialects.entry_points import is_marked_entry
from partitioner.inference.lattice import Fact, join_facts, meet
from partitioner.inference.transfer import Outcome, evaluate
from partitioner.ir import Attrs, Block, Function, Module, Operation, SymbolTable, Type, Value
from partitioner.ir.attributes import symbols_in
from partitioner.ir.module import RETURN
from partitioner.ops import calls, flow, traits
from partitioner.ops.shaping import Elements, Site

_DEEPEST: Final = 100
"""Of regions and calls. A function beyond it is inferred alone, from the types that it declares."""
_REFINABLE_USERS: Final = ("tf.", "tf_executor.", "tf_device.", "func.")
_EXACT_RESULTS: Final = (executor.GRAPH, executor.ISLAND, device.PARALLEL_EXECUTE)
_PASSES_ON: Final = (executor.SWITCH, executor.SWITCH_N, executor.ENTER, executor.EXIT)


class Inference:
    """What `infer_shapes` found, besides the types that it wrote into the module."""

    def __init__(self) -> None:
        self.elements: dict[Value, Elements] = {}
        """The values of small integer and boolean tensors, on every run and every replica."""
        self.mismatches: dict[Operation, str] = {}
        """The ops that fail if they run, each with the end of a sentence that says why."""
        self.declared: dict[Value, Type] = {}
        """The types that the refined values had before."""


def infer_shapes(module: Module, seeds: Mapping[Value, Type] | None = None) -> Inference:
    """Refines the module's types in place. `seeds` replace what some values declare."""
    solver = _Solver(module)
    for value, type in (seeds or {}).items():
        solver.seed(value, type)
    return solver.run()


class _Solver:
    def __init__(self, module: Module) -> None:
        self._found = Inference()
        self._functions = SymbolTable(module)
        self._seeds: dict[Value, Type] = {}
        self._outcomes: dict[tuple[object, ...], Outcome] = {}
        self._symbols: dict[Attrs, list[str]] = {}
        self._evaluated: list[Operation] = []
        self._numbers: dict[Operation, int] = {}
        """Positions in `_evaluated`, filled only once something widens."""
        self._stale: list[int] = []
        self._queued: set[int] = set()
        self._flows: dict[Value, list[Value]] = {}
        """For a value, the merge points that it reaches."""
        self._merged: set[Value] = set()
        """The merge points that something has reached."""
        self._visited: dict[Function, bool] = {}
        """For each function that the walk has entered, whether it has left it."""
        self._ties: dict[Value, list[Value]] = {}
        """The values that the verifier wants to have one type."""
        self._pinned: list[Value] = []
        self._depth = 0

    def seed(self, value: Value, type: Type) -> None:
        self._seeds[value] = type
        self._set(value, (type, None))

    def run(self) -> Inference:
        defined = [each for each in self._functions.values() if not each.is_declaration]
        for function in defined:
            if function.is_public or is_marked_entry(function):
                self._escape(function)
        for function in defined:
            if function not in self._visited:
                self._escape(function)
        while self._stale:
            number = heapq.heappop(self._stale)
            self._queued.remove(number)
            self._evaluate_again(self._evaluated[number])
        self._keep_valid()
        for function in defined:
            if function.body.terminator.kind == RETURN:
                function.result_types = [each.type for each in function.body.terminator.operands]
        return self._found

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

    def _visit(self, block: Block) -> None:
        self._depth += 1
        for op in block.ops:
            names = self._symbols.get(op.attrs)
            if names is None:
                names = self._symbols[op.attrs] = symbols_in(op.attrs)
            if op.regions:
                self._visit_regions(op)
            elif op.kind in traits.CALLER:
                self._visit_call(op)
                continue
            elif not op.kind.startswith("tf."):
                self._visit_other_dialect(op)
            elif op.kind == tf.IDENTITY_N:
                for operand, result in zip(op.operands, op.results, strict=True):
                    self._connect(operand, result)
            elif op.results:
                self._evaluate_first(op)
            for name in names:
                if name in self._functions:
                    self._escape(self._functions[name])
        self._depth -= 1

    def _outcome(self, op: Operation, declared: list[Type]) -> Outcome:
        elements = self._found.elements
        key: list[object] = [op.kind, op.attrs, len(declared)]
        key.extend(declared)
        for operand in op.operands:
            key.append(operand.type)
            key.append(elements.get(operand))
        frozen = tuple(key)
        outcome = self._outcomes.get(frozen)
        if outcome is None:
            types = [operand.type for operand in op.operands]
            known = [elements.get(operand) for operand in op.operands]
            outcome = evaluate(Site(op.kind, op.attrs, types, known, declared))
            self._outcomes[frozen] = outcome
        return outcome

    def _evaluate_first(self, op: Operation) -> None:
        outcome = self._outcome(op, [result.type for result in op.results])
        self._evaluated.append(op)
        for index, result in enumerate(op.results):
            self._set(result, outcome.facts[index])
        if outcome.mismatch:
            self._found.mismatches[op] = outcome.mismatch

    def _evaluate_again(self, op: Operation) -> None:
        outcome = self._outcome(op, [self._start(result) for result in op.results])
        for index, result in enumerate(op.results):
            self._widen(result, outcome.facts[index])
        self._found.mismatches.pop(op, None)
        if outcome.mismatch:
            self._found.mismatches[op] = outcome.mismatch

    def _connect(self, source: Value, point: Value) -> None:
        self._flows.setdefault(source, []).append(point)
        is_back_edge = source.op is not None and source.op.kind == executor.SOURCE
        if not is_back_edge or source in self._merged:
            self._widen(point, self._arriving(source, point))

    def _arriving(self, source: Value, point: Value) -> Fact:
        start = self._start(point)
        type = meet(start, source.type)
        if type is None:
            return start, None
        return type, self._found.elements.get(source) if type is source.type else None

    def _leave_open(self, point: Value) -> None:
        """Anything of its declared type may arrive."""
        self._widen(point, (self._start(point), None))

    def _widen(self, first: Value, arrived: Fact) -> None:
        pending = [(first, arrived)]
        while pending:
            value, fact = pending.pop()
            if value in self._merged or self._number_of(value.op) >= 0:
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

    def _visit_regions(self, op: Operation) -> None:
        if op.kind not in traits.TRANSPARENT:
            self._pinned += op.operands
            for region in op.regions:
                self._visit(region)
            return
        for index, operand in enumerate(op.operands):
            for point in flow.outgoing(op, index) or ():
                self._connect(operand, point)
        for region in op.regions:
            self._visit(region)
            end = region.terminator
            for index, returned in enumerate(end.operands):
                for point in flow.outgoing(end, index) or ():
                    self._connect(returned, point)
                    if op.kind in _EXACT_RESULTS:
                        self._tie(returned, point)

    def _visit_other_dialect(self, op: Operation) -> None:
        if op.kind in _PASSES_ON:
            for result in op.results:
                self._connect(op.operands[0], result)
        elif op.kind == executor.MERGE:
            for operand in executor.data_operands(op):
                self._connect(operand, op.results[0])
        elif op.kind == executor.SINK:
            source = op.operands[0].op
            assert source is not None
            self._connect(op.operands[1], source.results[0])
            self._tie(op.operands[1], source.results[0])
        elif op.kind in traits.CONSTANT:
            self._evaluate_first(op)
            self._pinned += op.results
        elif not op.kind.startswith(_REFINABLE_USERS):
            self._pinned += op.operands

    def _escape(self, function: Function) -> None:
        """Takes the function as one that anything may call."""
        for arg in function.args:
            self._leave_open(arg)
        self._enter(function)

    def _enter(self, function: Function) -> None:
        if function not in self._visited and self._depth < _DEEPEST:
            self._visited[function] = False
            self._visit(function.body)
            self._visited[function] = True

    def _visit_call(self, op: Operation) -> None:
        given, is_loop = calls.call_arguments(op), op.kind in traits.WHILE
        callees = [self._functions[n] for n in calls.callees_of(op) if n in self._functions]
        if not self._fits(op, callees):
            self._pinned += op.operands
            for callee in callees:
                self._escape(callee)
                self._pinned += callee.body.last.operands if callee.body.last else []
            return
        for callee in callees:
            for operand, arg in zip(given, callee.args, strict=True):
                self._connect(operand, arg)
        if is_loop:
            for operand, result in zip(given, op.results, strict=True):
                self._connect(operand, result)
        for callee in callees:
            self._enter(callee)
        for callee in callees[1:] if is_loop else callees:
            returned = callee.body.terminator.operands
            for index, value in enumerate(returned):
                points: list[Value] = [op.results[index]]
                points += [each.args[index] for each in callees] if is_loop else []
                for point in points:
                    if self._visited.get(callee):
                        self._connect(value, point)
                    else:  # It recurses, or lies too deep.
                        self._leave_open(point)
            if op.kind == "func.call":
                for one, other in zip(given + op.results, [*callee.args, *returned], strict=True):
                    self._tie(one, other)

    def _fits(self, op: Operation, callees: list[Function]) -> bool:
        """Whether all the op's callees have bodies, and take and give as many values as it does."""
        given = len(calls.call_arguments(op))
        if not callees or len(callees) != len(calls.callees_of(op)):
            return False
        if op.kind in traits.WHILE and given != len(op.results):
            return False
        for index, callee in enumerate(callees):
            end = callee.body.last
            if end is None or end.kind != RETURN or len(callee.args) != given:
                return False
            if len(end.operands) != len(op.results) and (index or op.kind not in traits.WHILE):
                return False
        return True

    def _tie(self, one: Value, other: Value) -> None:
        self._ties.setdefault(one, []).append(other)
        self._ties.setdefault(other, []).append(one)

    def _keep_valid(self) -> None:
        """Undoes what would need a Cast: the pass adds no op."""
        ties, declared = self._ties, self._found.declared
        unequal = [v for v, others in ties.items() if any(o.type is not v.type for o in others)]
        for value in reachable(self._pinned + unequal, lambda value: ties.get(value, [])):
            value.type = declared.pop(value, value.type)
