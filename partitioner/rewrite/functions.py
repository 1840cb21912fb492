"""Moves ops across the bounds of functions: copies callees, outlines regions and splices them."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import quote
from partitioner.dialects import tf
from partitioner.dialects.entry_points import ENTRY_MARKS, is_visible
from partitioner.ir import Block, Builder, Function, Module, Operation, SymbolTable, Value
from partitioner.ir.attributes import Symbol, rename_symbols, symbols_in
from partitioner.ir.rewrite import captured_values, clone, clone_function, replace_inside
from partitioner.ir.verifier import invalid
from partitioner.ops import calls
from partitioner.rewrite.rewriter import Rewriter

FUNCTION_NAME = "_cluster_outlined_function_name"


class FunctionEditor:
    """Adds and removes a module's functions during one pass. Each change drops the call graph."""

    def __init__(self, module: Module, rewriter: Rewriter) -> None:
        self._module = module
        self._rewriter = rewriter
        self.functions = SymbolTable(module)

    @functools.cached_property
    def uses(self) -> Counter[str]:
        """How often each function is named. Copying and redirecting keep the count."""
        graph = self._rewriter.analyses.get(CallGraph, self._module)
        return Counter({name: len(ops) for name, ops in graph.callers.items()})

    def copy(
        self, function: Function, suffix: str = "", anchor: Operation | None = None
    ) -> Function:
        """Adds a private copy that is no entry point, before `anchor` or at the end."""
        copy = clone_function(function, function.name + suffix)
        copy.attrs = copy.attrs.without(*ENTRY_MARKS)
        for attrs, times in Counter([op.attrs for op in copy.walk()]).items():
            self.uses.update(symbols_in(attrs) * times)
        return self._add(copy, anchor)

    def redirect(self, ops: Iterable[Operation], names: Mapping[str, str]) -> None:
        """Makes the ops name the new function wherever they name an old one."""
        named_by = functools.cache(symbols_in)
        for op in ops:
            if old := [name for name in named_by(op.attrs) if name in names]:
                self._recount(old, [names[name] for name in old])
                op.attrs = rename_symbols(op.attrs, names)

    def set_callees(self, op: Operation, functions: Sequence[Function]) -> None:
        """Makes the op run these, given in the order of `calls.callees_of`."""
        names = [each.name for each in functions]
        self._recount(calls.callees_of(op), names)
        calls.set_callees(op, names)

    def own_callee(self, call: Operation, copies_public: bool = False) -> Function:
        """The callee, to be changed for this call alone: a copy if other ops name it too.

        As in TensorFlow, nothing has checked that its signature fits the call.
        """
        (name,) = calls.callees_of(call)
        function = self.functions.get(name)
        if function is None:
            problem = f"calls {quote(name)}, which is not defined"
            raise invalid(call, problem, "Add it, or correct the name.", "missing-callee")
        if self.uses[name] > 1 or (copies_public and function.is_public):
            function = self.copy(function)
            self.set_callees(call, [function])
        return function

    def outline(
        self,
        region: Block,
        name: str,
        inputs: Sequence[Value],
        constants: Sequence[Operation] = (),
        anchor: Operation | None = None,
    ) -> Function:
        """Moves the region's ops into a new private function, before `anchor` or at the end.

        It takes the region's arguments and then `inputs`, and has its own copies of `constants`.
        """
        assert region.parent is not None
        function = Function(name, visibility="private")
        function.derive_from(region.parent)
        body = function.body
        body.set_arguments(region.args)
        inner: dict[Value, Value] = {each: body.add_argument(each.type) for each in inputs}
        copies = [clone(op, inner) for op in constants]
        replace_inside(region, inner)
        returned = region.terminator.operands
        region.terminator.erase()
        body.set_ops([*copies, *region.ops])
        region.args = []
        region.set_ops([])
        function.set_returned(returned)
        return self._add(function, anchor)

    def outline_as_call(self, op: Operation, kind: str) -> Operation:
        """Replaces a cluster or a launch with an op of `kind` that calls its outlined body.

        The call keeps the op's attributes, results and control edges.
        """
        inputs = captured_values(op.body)
        function = self.outline(op.body, op.attrs.string(FUNCTION_NAME) or "_func", inputs)
        # A region may return a more or less exact type than its op has; a function may not.
        end = Builder.before(function.body.terminator, op)
        pairs = zip(function.body.terminator.operands, op.results, strict=True)
        function.set_returned(
            [each if each.type is out.type else tf.cast(end, each, out.type) for each, out in pairs]
        )
        attrs = op.attrs.without(FUNCTION_NAME).updated({"func": Symbol(function.name)})
        call = Builder.before(op).create(kind, inputs, (), attrs, op.name)
        call.set_results(op.results)
        call.controls, op.results = op.controls, []
        self._rewriter.erase(op, stand_ins=[call])
        return call

    def remove_dead(self, candidates: Iterable[Function]) -> list[Function]:
        """Removes those of the candidates that are dead now, and returns them."""
        dead = [each for each in candidates if not is_visible(each)]
        if dead:
            dead = CallGraph(self._module).dead_functions(dead)
            self._rewriter.analyses.discard(CallGraph)
        for function in dead:
            function.detach()  # It uses no outer value, and `Context.programs` may still read it.
        return dead

    def _add(self, function: Function, anchor: Operation | None) -> Function:
        self._rewriter.analyses.discard(CallGraph)
        return self.functions.add(function, anchor)

    def _recount(self, old: Sequence[str], new: Sequence[str]) -> None:
        self.uses.subtract(old)
        self.uses.update(new)
        self._rewriter.analyses.discard(CallGraph)


def splice(region: Block, anchor: Operation) -> list[Value]:
    """Moves the region's ops in front of `anchor`. Erases its terminator, and returns its operands.

    A callee is spliced as a copy of its body.
    """
    block, returned = anchor.block, region.terminator.operands
    ops = region.ops[:-1]
    region.terminator.erase()
    if anchor.prev is None and anchor.next is block.last:
        block.set_ops(ops + block.ops)  # Much faster, and there is nothing else to number again.
        region.set_ops([])
    else:
        block.extend(ops, anchor)
    return returned
