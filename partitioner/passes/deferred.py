"""Keeps the passes away from the functions that a TPUPartitionedCall runs.

That op's kernel chooses a core for each call, and only then lowers its callee. It needs the callee
as it was traced, with its marker ops and with no core in it.
"""

from collections.abc import Sequence
from dataclasses import replace

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import tf
from partitioner.dialects.entry_points import is_marked_entry
from partitioner.ir import Function, Module, Operation, SymbolTable
from partitioner.ir.attributes import rename_symbols
from partitioner.ir.module import Names
from partitioner.ir.rewrite import clone_function, map_attrs
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime.rewrite import RewriteForTpu
from partitioner.rewrite.rewriter import Rewriter


def lowers(passes: Sequence[Pass]) -> bool:
    """Whether the passes tie clusters to cores."""
    return any(isinstance(each, RewriteForTpu) for each in passes)


def deferred_functions(module: Module) -> list[Function]:
    """The callees of the module's TPUPartitionedCalls, and all that those call."""
    calls = module.body.find(tf.TPU_PARTITIONED_CALL)
    return _reached(CallGraph(module), calls) if calls else []


def _reached(graph: CallGraph, calls: Sequence[Operation]) -> list[Function]:
    roots = [graph.functions.get(op.attrs.symbol("f")) for op in calls]
    reached = graph.reachable_from(each for each in roots if each is not None)
    return [each for each in graph.functions.values() if each in reached]


class DeferredCallees:
    """Takes those functions out of a module, until `restore`.

    One that other ops call too stays for them, and the deferred callers get a copy.
    """

    def __init__(self, module: Module) -> None:
        self._module = module
        self._functions: list[Function] = []
        calls = module.body.find(tf.TPU_PARTITIONED_CALL)
        if not calls:
            return
        graph = CallGraph(module)
        for op in calls:
            graph.callee(op, op.attrs.symbol("f"))  # Refuses a call to a missing function.
        self._functions = _reached(graph, calls)
        deferred = set(self._functions)
        roots = [each for each in graph.calls_in if each not in deferred or is_marked_entry(each)]
        shared = graph.reachable_from(roots, lambda op: op.kind != tf.TPU_PARTITIONED_CALL)
        names, renamed = Names(list(graph.functions)), {}
        for index, function in enumerate(self._functions):
            if function in shared:
                renamed[function.name] = names.claim(function.name)
                self._functions[index] = clone_function(function, renamed[function.name])
            else:
                function.detach()
        self._rename(renamed)

    def check(self, passes: Sequence[Pass], context: Context) -> None:
        """Runs the passes, up to the TPU rewrite, on a copy, for their errors and warnings."""
        if not self._functions:
            return
        copy = Module(self._module.attrs)
        copy.body.extend(clone_function(each, each.name) for each in self._functions)
        called = {op.attrs.symbol("f") for op in self._module.body.find(tf.TPU_PARTITIONED_CALL)}
        for function in copy.functions:
            if function.name in called:
                function.visibility = "public"
        scratch = replace(context, rewriter=Rewriter(), observers=[], expansions=[])
        scratch.options = replace(context.options, shapes="")  # It names the callers' inputs.
        for each in passes:
            if isinstance(each, RewriteForTpu):
                break
            if "devices" not in each.request_options:  # Only the kernel knows them.
                each.apply(copy, scratch)

    def show(self, context: Context, next_pass: str) -> None:
        """Observers see the whole module, or they would take the functions for removed."""
        self._module.body.extend(self._functions)
        context.show(self._module, next_pass)
        for function in self._functions:
            function.detach()

    def restore(self) -> None:
        """A function is renamed only if a pass has given its name to a new one."""
        if not self._functions:
            return
        table = SymbolTable(self._module)
        names = Names([*table, *(each.name for each in self._functions)])
        renamed = {f.name: names.claim(f.name) for f in self._functions if f.name in table}
        self._rename(renamed)
        for function in self._functions:
            function.name = renamed.get(function.name, function.name)
        self._module.body.extend(self._functions)

    def _rename(self, renamed: dict[str, str]) -> None:
        if renamed:
            callers = self._module.body.find(tf.TPU_PARTITIONED_CALL)
            callers += [op for function in self._functions for op in function.body.walk()]
            map_attrs(callers, lambda attrs: rename_symbols(attrs, renamed))
