"""Infers types through regions and calls, by sparse optimistic propagation.

One walk evaluates each op in order, and enters a callee at its first call. It connects the values
that merge: the arguments of a function, the variables of a loop, the results of a branch.
"""

from collections.abc import Mapping
from typing import Final

from partitioner.dialects import device, executor, tf
from partitioner.dialects.entry_points import is_marked_entry
from partitioner.inference.evaluator import Evaluator, Outcomes
from partitioner.inference.handles import Handles
from partitioner.inference.lattice import is_container
from partitioner.inference.propagation import Propagation
from partitioner.inference.result import Inference
from partitioner.inference.variants import (
    family_of,
    forward_of,
    gradient_args,
    is_backward,
    plain_results,
    starts_alike,
)
from partitioner.ir import Block, Function, Module, Operation, SymbolTable, Value
from partitioner.ir.attributes import symbols_in
from partitioner.ir.module import RETURN
from partitioner.ir.types import Dims
from partitioner.ops import calls, flow, traits

_DEEPEST: Final = 100
"""Of regions and calls. A function beyond it is inferred alone, from the types that it declares."""
_REFINABLE_USERS: Final = ("tf.", "tf_executor.", "tf_device.", "func.")
_EXACT_RESULTS: Final = (executor.GRAPH, executor.ISLAND, device.PARALLEL_EXECUTE)
_PASSES_ON: Final = (executor.SWITCH, executor.SWITCH_N, executor.ENTER, executor.EXIT)


def infer_shapes(
    module: Module, shapes: Mapping[Value, Dims] | None = None, outcomes: Outcomes | None = None
) -> Inference:
    """Refines the module's types in place. `shapes` are those of inputs, or of their variables.

    A pass gets the result with `context.analysis(infer_shapes, module)`. Runs that share their
    `outcomes` evaluate no shape rule twice.
    """
    found, functions = Inference(), SymbolTable(module)
    handles = Handles(module, functions)
    evaluator = Evaluator(module, functions, found, {} if outcomes is None else outcomes)
    facts = Propagation(found, handles, evaluator)
    facts.seed(shapes or {})
    _Walk(functions, handles, facts).run()
    return found


class _Walk:
    def __init__(self, functions: SymbolTable, handles: Handles, facts: Propagation) -> None:
        self._functions = functions
        self._handles = handles
        self._facts = facts
        self._module = functions.module
        self._ordinary: dict[str, bool] = {}
        self._visited: dict[Function, bool] = {}
        """For each function that the walk has entered, whether it has left it."""
        self._entered: list[Function] = []
        self._depth = 0

    def run(self) -> None:
        defined = [each for each in self._functions.values() if not each.is_declaration]
        for function in defined:
            if function.is_public or is_marked_entry(function):
                self._escape(function)
        for function in defined:
            for name in symbols_in(function.attrs):  # Such as its gradient.
                if name in self._functions:
                    self._escape(self._functions[name])
        self._visit_unreachable([each for each in defined if each not in self._visited])
        self._facts.settle()
        for function in defined:
            if function.body.terminator.kind == RETURN:
                function.result_types = [each.type for each in function.body.terminator.operands]

    def _visit_unreachable(self, functions: list[Function]) -> None:
        """A function that no entry calls takes the arguments of a variant that one does call."""
        waiting: dict[str, list[Function]] = {}
        for function in functions:
            waiting.setdefault(family_of(function), []).append(function)
        results = plain_results(self._functions.values() if functions else ())
        seen = 0
        for function in sorted(functions, key=self._turn):
            while seen < len(self._entered):
                original = self._entered[seen]
                seen += 1
                for variant in waiting.pop(family_of(original), []):
                    if not self._handles.is_called(variant) and starts_alike(variant, original):
                        for given, arg in zip(original.args, variant.args, strict=False):
                            self._facts.connect(given, arg)
                        self._enter(variant)
            if function not in self._visited and not self._enter_backward(function, results):
                self._escape(function)

    def _turn(self, function: Function) -> tuple[bool, bool]:
        return self._handles.is_called(function), is_backward(function)

    def _enter_backward(self, function: Function, results: dict[str, int]) -> bool:
        """A gradient has the shape of the forward function's result."""
        if not is_backward(function) or self._handles.is_called(function):
            return False
        forward = self._functions.get(forward_of(function))
        if forward is None or forward not in self._visited:
            return False
        pairs = gradient_args(function, forward, results.get(family_of(forward), 0))
        for given, arg in pairs:
            self._facts.connect(given, arg)
        if pairs:
            self._enter(function)
        return bool(pairs)

    def _visit(self, block: Block) -> None:
        self._depth += 1
        for op in block.ops:
            if op.regions:
                self._visit_regions(op)
            elif op.results and self._is_ordinary(op.kind):
                self._facts.evaluate_first(op)
            elif op.kind in traits.CALLER:
                self._visit_call(op)
                continue
            elif not op.kind.startswith("tf."):
                self._visit_other_dialect(op)
            elif op.kind == tf.TPU_PARTITIONED_CALL:
                self._visit_deferred_call(op)
            elif _only_forwards(op):
                for operand, result in zip(op.operands, op.results, strict=True):
                    self._facts.connect(operand, result)
            elif op.results or op in self._facts.assignments:
                self._facts.evaluate_first(op)
            for name in self._module.symbols_in(op.attrs):
                if name in self._functions:
                    self._escape(self._functions[name])
        self._depth -= 1

    def _is_ordinary(self, kind: str) -> bool:
        """Whether the shape rule says all, as it does for most ops."""
        found = self._ordinary.get(kind)
        if found is None:
            is_special = kind in traits.CALLER or kind == tf.TPU_PARTITIONED_CALL
            found = kind.startswith("tf.") and not (is_special or _may_forward(kind))
            self._ordinary[kind] = found
        return found

    def _visit_regions(self, op: Operation) -> None:
        if op.kind not in traits.TRANSPARENT:
            self._facts.pin(op.operands)
            for region in op.regions:
                self._visit(region)
            return
        for index, operand in enumerate(op.operands):
            for point in flow.outgoing(op, index) or ():
                self._facts.connect(operand, point)
        for region in op.regions:
            self._visit(region)
            end = region.terminator
            for index, returned in enumerate(end.operands):
                for point in flow.outgoing(end, index) or ():
                    self._facts.connect(returned, point)
                    if op.kind in _EXACT_RESULTS:
                        self._facts.tie(returned, point)

    def _visit_other_dialect(self, op: Operation) -> None:
        if op.kind in _PASSES_ON:
            for result in op.results:
                self._facts.connect(op.operands[0], result)
        elif op.kind == executor.MERGE:
            for operand in executor.data_operands(op):
                self._facts.connect(operand, op.results[0])
        elif op.kind == executor.SINK:
            source = op.operands[0].op
            assert source is not None
            self._facts.connect(op.operands[1], source.results[0])
            self._facts.tie(op.operands[1], source.results[0])
        elif op.kind in traits.CONSTANT:
            self._facts.evaluate_first(op)
            self._facts.pin(op.results)
        elif not op.kind.startswith(_REFINABLE_USERS):
            self._facts.pin(op.operands)

    def _escape(self, function: Function) -> None:
        """Takes the function as one that anything may call."""
        for arg in function.args:
            self._facts.leave_open(arg)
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
            self._facts.pin(op.operands)
            for callee in callees:
                self._escape(callee)
                self._facts.pin(callee.body.last.operands if callee.body.last else [])
            return
        for callee in callees:
            for operand, arg in zip(given, callee.args, strict=True):
                self._facts.connect(operand, arg)
        if is_loop:
            for operand, result in zip(given, op.results, strict=True):
                self._facts.connect(operand, result)
        for callee in callees:
            self._enter(callee)
        for callee in callees[1:] if is_loop else callees:
            returned = callee.body.terminator.operands
            for index, value in enumerate(returned):
                points: list[Value] = [op.results[index]]
                points += [each.args[index] for each in callees] if is_loop else []
                for point in points:
                    if self._visited.get(callee):
                        self._facts.connect(value, point)
                    else:  # It recurses, or lies too deep.
                        self._facts.leave_open(point)
            if op.kind == "func.call":
                for one, other in zip(given + op.results, [*callee.args, *returned], strict=True):
                    self._facts.tie(one, other)

    def _visit_deferred_call(self, op: Operation) -> None:
        """The callee is compiled later, for any shapes, so types only come out of it."""
        callee = self._functions.get(op.attrs.symbol("f"))
        if callee is not None and not callee.is_declaration:
            self._escape(callee)
            end = callee.body.terminator
            if self._visited.get(callee) and len(end.operands) == len(op.results):
                for returned, result in zip(end.operands, op.results, strict=True):
                    self._facts.connect(returned, result)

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


def _only_forwards(op: Operation) -> bool:
    """Whether result i is operand i, with more than a shape rule could pass on."""
    if len(op.operands) != len(op.results) or not op.operands:
        return False
    return op.kind == tf.IDENTITY_N or (is_container(op.operands[0].type) and _may_forward(op.kind))


def _may_forward(kind: str) -> bool:
    return kind in traits.IDENTITY or kind == "tf.Cast"
