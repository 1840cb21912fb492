from collections import deque
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Function, Module, Operation
from partitioner.ir.attributes import symbols_in
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor
from partitioner.rewrite.growth import Allowance, weight_of


@dataclass(frozen=True)
class GuaranteeOneUse(Pass):
    """Copies functions until no two ops name the same one.

    The first op keeps the function, and each other op gets a private copy. Recursion and a missing
    callee are errors that show the chain of calls. A call tree whose copies would add more than
    500,000 ops is refused before any is made.
    """

    name = "tf-guarantee-all-funcs-one-use"
    preserves = (CallGraph,)  # Unless the editor drops it.

    def run(self, module: Module, context: Context) -> None:
        graph, editor = (
            context.analysis(CallGraph, module),
            FunctionEditor(module, context.rewriter),
        )
        functions = graph.functions
        uses = {each: dict.fromkeys(graph.calls_in[each]) for each in functions.values()}
        users = dict.fromkeys(op for each in uses.values() for op, _ in each)
        weights = {each: weight_of(each) for each in graph.checked_callees(users, True)}
        allowance = Allowance(weights.values())
        for function in weights:
            inner = [functions[name] for _, name in uses[function] if name in functions]
            weights[function] += sum(weights[each] for each in inner)

        taken: set[str] = set()
        pending: deque[tuple[Operation, str]] = deque()
        for op, name in (use for each in uses.values() for use in each):
            if name in taken:
                allowance.spend(weights[functions[name]], op)
                pending.append((op, name))
            elif name in functions:
                taken.add(name)

        # Ops are redirected last, so that every copy is made of a function as it was given.
        renames: dict[Operation, dict[str, str]] = {}
        while pending:
            op, name = pending.popleft()
            copy = editor.copy(functions[name])
            renames.setdefault(op, {})[name] = copy.name
            pending += _uses_in(copy, taken)
        for op, names in renames.items():
            editor.redirect([op], names)


def _uses_in(function: Function, names: set[str]) -> list[tuple[Operation, str]]:
    found = [(op, name) for op in function.walk() for name in symbols_in(op.attrs)]
    return [use for use in dict.fromkeys(found) if use[1] in names]
