"""The functions that clusters run, and copies of those that must also stay as they are."""

from collections import Counter
from collections.abc import Sequence

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import count
from partitioner.dialects import device, executor
from partitioner.dialects.entry_points import is_marked_entry
from partitioner.ir import Function, Module, Operation
from partitioner.ir.module import RETURN
from partitioner.ir.verifier import invalid
from partitioner.ops import calls, traits
from partitioner.rewrite.functions import FunctionEditor
from partitioner.rewrite.rewriter import Rewriter

LIFTABLE_CALLS = traits.CALLER - {device.CLUSTER_FUNC, device.LAUNCH_FUNC}


class Callees:
    """Gives clusters functions of their own, which nothing outside a cluster calls."""

    def __init__(self, module: Module, clusters: Sequence[Operation], rewriter: Rewriter) -> None:
        self.owned: dict[Function, None] = {}
        """Each comes after its callees."""
        self.copies: set[Function] = set()
        roots = [op for cluster in clusters for op in cluster.body.find(*traits.CALLER)]
        if roots:
            graph = rewriter.analyses.get(CallGraph, module)
            self._editor = FunctionEditor(module, rewriter)
            self._functions, self._uses = self._editor.functions, self._editor.uses
            self._take_over(roots, graph.checked_callees(roots))

    def of(self, op: Operation) -> list[Function]:
        """What an op in a cluster runs, if variables can be lifted through it; else nothing."""
        if op.kind not in LIFTABLE_CALLS:
            return []
        functions = [self._functions[name] for name in calls.callees_of(op)]
        return functions if all(each in self.owned for each in functions) else []

    def has_one_caller(self, function: Function) -> bool:
        return self._uses[function.name] == 1

    def copy(self, function: Function, suffix: str) -> Function:
        copy = self._editor.copy(function, suffix)
        self.copies.add(copy)
        return copy

    def redirect(self, op: Operation, functions: Sequence[Function]) -> None:
        """Makes the op run these, given in the order of `calls.callees_of`."""
        old_names = calls.callees_of(op)
        self._editor.set_callees(op, functions)
        for name in old_names:
            if not self._uses[name] and self._functions[name] in self.copies:
                self._functions[name].detach()

    def _take_over(self, roots: list[Operation], callees_first: list[Function]) -> None:
        sites: dict[str, dict[Operation, int]] = {}
        plain = {each.name for each in callees_first if _is_plain(each)}

        def note(ops: list[Operation]) -> None:
            for op in ops:
                names = calls.callees_of(op) if op.kind in LIFTABLE_CALLS else []
                if all(name in plain for name in names):
                    for name, times in Counter(names).items():
                        sites.setdefault(name, {})[op] = times

        note(roots)
        owned = []
        for function in callees_first[::-1]:
            name, ops = function.name, sites.get(function.name)
            if not ops:
                continue
            for op in ops:
                _check_signature(op, function)
            if sum(ops.values()) < self._uses[name] or _is_entry(function):
                if not any(each.type.is_resource for each in function.args):
                    continue
                function = self.copy(function, "_lifted")
                for op in ops:
                    names = [function.name if n == name else n for n in calls.callees_of(op)]
                    self.redirect(op, [self._functions[each] for each in names])
            owned.append(function)
            note(function.body.walk())
        self.owned = dict.fromkeys(owned[::-1])


def _is_plain(function: Function) -> bool:
    """Whether the function has a body whose ops run in order."""
    last = function.body.last
    is_graph = any(op.kind == executor.GRAPH for op in function.body.ops)
    return last is not None and last.kind == RETURN and not is_graph


def _is_entry(function: Function) -> bool:
    return function.is_public and (function.name == "main" or is_marked_entry(function))


def _check_signature(op: Operation, function: Function) -> None:
    given, results = calls.call_arguments(op), [each.type for each in op.results]
    is_loop = op.kind in traits.WHILE
    wanted = [(given, [each.type for each in function.args], "input")]
    fix = "Give the op and its functions the same inputs and outputs."
    if is_loop:
        wanted.append((given, results, "input"))
    if not is_loop or function.name == op.attrs.symbol("body"):
        wanted.append((op.results, function.result_types, "output"))
    for values, types, noun in wanted:
        if [each.type.is_resource for each in values] != [each.is_resource for each in types]:
            problem = f"has {count(len(values), noun)}, and does not fit {function.label}"
            raise invalid(op, problem, fix, "type-mismatch")
