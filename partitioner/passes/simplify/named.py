"""The ops that a function's callers ask for by name."""

from partitioner.dialects import executor
from partitioner.dialects.entry_points import entry_names, has_known_fetches
from partitioner.ir import Function, Operation


def named_ops(function: Function) -> set[Operation]:
    """Its outputs and targets, and what holds one. Without known fetches, the ends of its graph."""
    listed = entry_names(function, "outputs") + entry_names(function, "control_outputs")
    names = {each.partition(":")[0] for each in listed}
    found: set[Operation] = set()
    for op in function.body.walk() if names else ():
        ancestor = op if op.name in names else None
        while ancestor is not None and ancestor not in found:
            found.add(ancestor)
            ancestor = ancestor.parent
    if not has_known_fetches(function):
        for graph in function.body.find(executor.GRAPH):
            if not graph.results:
                found.update([op for op in graph.body.ops if not op.is_used])
    return found
