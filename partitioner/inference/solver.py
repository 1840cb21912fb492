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
from partitioner.inference.handles import Handles, assigned_type, holding, part_of
from partitioner.inference.lattice import Fact, is_container, join, join_facts, meet
from partitioner.inference.padding import SET_SIZE, Padding
from partitioner.inference.transfer import Outcome, evaluate
from partitioner.inference.variants import family_of, starts_alike
from partitioner.ir import Attrs, Block, Function, Module, Operation, SymbolTable, Type, Value
from partitioner.ir.attributes import symbols_in
from partitioner.ir.module import RETURN
from partitioner.ir.types import DYNAMIC, Dims, handle_type, tensor_type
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
        self.contradicted: dict[Value, Type] = {}
        """The handles that were given a shape which their uses rule out, with what those say."""
        self.padded: dict[Value, None] = {}
        """The tensors that may be padded, so that a static size in their type is only a bound."""


def infer_shapes(module: Module, shapes: Mapping[Value, Dims] | None = None) -> Inference:
    """Refines the module's types in place. `shapes` are those of inputs, or of their variables.

    A pass gets the result with `context.analysis(infer_shapes, module)`.
    """
    solver = _Solver(module)
    solver.seed(shapes or {})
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
        self._entered: list[Function] = []
        self._ties: dict[Value, list[Value]] = {}
        """The values that the verifier wants to have one type."""
        self._pinned: list[Value] = []
        self._depth = 0
        self._handles = Handles(module, self._functions)
        self._assignments = set(self._handles.assignments)
        self._written: dict[Value, Type | None] = {}
        """For a handle, what the values that may be assigned to its variable have in common."""
        self._resized: dict[Value, None] = {}
        """The handles whose variable may not keep the shape that they declare."""
        self._padding = Padding(module, self._functions)
        self._found.padded = self._padding.values
        assigns = module.body.find("tf.Assign")
        self._resizes_references = not all(op.attrs.flag("validate_shape", True) for op in assigns)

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

    def run(self) -> Inference:
        defined = [each for each in self._functions.values() if not each.is_declaration]
        for function in defined:
            if function.is_public or is_marked_entry(function):
                self._escape(function)
        for function in defined:
            for name in symbols_in(function.attrs):  # Such as its gradient.
                if name in self._functions:
                    self._escape(self._functions[name])
        self._visit_unreachable([each for each in defined if each not in self._visited])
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
        for function in defined:
            if function.body.terminator.kind == RETURN:
                function.result_types = [each.type for each in function.body.terminator.operands]
        return self._found

    def _visit_unreachable(self, functions: list[Function]) -> None:
        """A function that no entry calls takes the arguments of a variant that one does call."""
        waiting: dict[str, list[Function]] = {}
        for function in functions:
            waiting.setdefault(family_of(function), []).append(function)
        seen = 0
        for function in sorted(functions, key=self._handles.is_called):
            while seen < len(self._entered):
                original = self._entered[seen]
                seen += 1
                for variant in waiting.pop(family_of(original), []):
                    if not self._handles.is_called(variant) and starts_alike(variant, original):
                        for given, arg in zip(original.args, variant.args, strict=False):
                            self._connect(given, arg)
                        self._enter(variant)
            if function not in self._visited:
                self._escape(function)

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
            elif op.kind == tf.TPU_PARTITIONED_CALL:
                self._visit_deferred_call(op)
            elif _only_forwards(op):
                for operand, result in zip(op.operands, op.results, strict=True):
                    self._connect(operand, result)
            elif op.results or op in self._assignments:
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
            key.append(self._type_of(operand))
            key.append(elements.get(operand))
        frozen = tuple(key)
        outcome = self._outcomes.get(frozen)
        if outcome is None:
            types = [self._type_of(operand) for operand in op.operands]
            known = [elements.get(operand) for operand in op.operands]
            outcome = evaluate(Site(op.kind, op.attrs, types, known, declared))
            self._outcomes[frozen] = outcome
        return self._unpadded(op, outcome, declared) if self._padding.values else outcome

    def _type_of(self, operand: Value) -> Type:
        type = operand.type
        return tensor_type(type.element) if self._resizes_references and type.is_ref else type

    def _unpadded(self, op: Operation, outcome: Outcome, declared: list[Type]) -> Outcome:
        """Takes no bound for a size."""
        padding = self._padding
        if op.kind == SET_SIZE and len(op.operands) > 1 and declared:
            axis, shape = self._found.elements.get(op.operands[1]), op.operands[0].type.shape
            if axis != (0,) and declared[0].shape is not None:
                padding.hides_sizes = True
            if shape is None:
                return Outcome([(each, None) for each in declared])
            is_known = axis is not None and len(axis) == 1
            dims = [d if is_known and axis != (at,) else DYNAMIC for at, d in enumerate(shape)]
            type = meet(declared[0], tensor_type(declared[0].element, dims))
            return Outcome([(type or declared[0], None) for _ in declared])
        if op.kind in traits.READS_ONLY_SHAPES and op.kind != "tf.Rank":
            for each in op.operands:
                if each in padding.values and (padding.hides_sizes or each.type.is_static):
                    return Outcome([(fact[0], None) for fact in outcome.facts], outcome.mismatch)
        return outcome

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
                    self._widen(handle, (holding(handle.type, wider), None))
            part = type and part_of(handle, type)
            pending += [(each, part) for each in self._handles.aliases(handle)]

    def _evaluate_first(self, op: Operation) -> None:
        outcome = self._outcome(op, [result.type for result in op.results])
        self._evaluated.append(op)
        for index, result in enumerate(op.results):
            self._set(result, outcome.facts[index])
        if outcome.mismatch:
            self._found.mismatches[op] = outcome.mismatch

    def _evaluate_again(self, op: Operation) -> None:
        if op in self._assignments:
            self._assign(op)
        declared = [self._start(result) for result in op.results]
        if self._resized and any(each in self._resized for each in op.operands):
            declared = [self._distrust(each) for each in op.results]
        outcome = self._outcome(op, declared)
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
        start = self._distrust(point) if source in self._resized else self._start(point)
        type = meet(start, self._type_of(source))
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
            self._entered.append(function)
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

    def _visit_deferred_call(self, op: Operation) -> None:
        """The callee is compiled later, for any shapes, so types only come out of it."""
        callee = self._functions.get(op.attrs.symbol("f"))
        if callee is not None and not callee.is_declaration:
            self._escape(callee)
            end = callee.body.terminator
            if self._visited.get(callee) and len(end.operands) == len(op.results):
                for returned, result in zip(end.operands, op.results, strict=True):
                    self._connect(returned, result)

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
        for handle in self._resized:  # The graph's own claims stay, though nothing rests on them.
            claimed = declared.get(handle, handle.type)
            handle.type = meet(claimed, handle.type) or claimed
        unequal = [v for v, others in ties.items() if any(o.type is not v.type for o in others)]
        for value in reachable(self._pinned + unequal, lambda value: ties.get(value, [])):
            value.type = declared.pop(value, value.type)


def _only_forwards(op: Operation) -> bool:
    """Whether result i is operand i, with more than a shape rule could pass on."""
    if len(op.operands) != len(op.results) or not op.operands:
        return False
    if is_container(op.operands[0].type) and (op.kind in traits.IDENTITY or op.kind == "tf.Cast"):
        return True
    return op.kind == tf.IDENTITY_N
