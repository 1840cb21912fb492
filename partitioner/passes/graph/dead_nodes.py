"""Finds the nodes of a graph that no fetch needs."""

from partitioner.analysis.dataflow import reachable
from partitioner.dialects import executor
from partitioner.ir import Block, Operation
from partitioner.ir.rewrite import inputs_of
from partitioner.ir.topological import predecessors
from partitioner.ops import traits


def dead_nodes(graph: Block, preserved: tuple[str, ...]) -> list[Operation]:
    kept_kinds = [
        kind for kind in graph.possible_kinds() if kind in preserved or kind in traits.MUST_RUN
    ]
    needed = {graph.terminator}
    for kept in graph.find(*kept_kinds):
        node = graph.ancestor_of(kept)
        if node is not None and (node is kept or node.kind == executor.ISLAND):
            needed.add(node)
    dead = []
    # Inputs precede their users, so one sweep backwards is enough, except around loops.
    for op in reversed(graph.ops):
        if op not in needed:
            dead.append(op)
            continue
        for value in inputs_of(op):
            if value.op is not None:
                needed.add(value.op)
        if op.controls:
            needed.update(op.controls)
    dead.reverse()
    if executor.SOURCE in graph.kinds:
        needed = set(graph.ops).difference(dead)
        _add_back_edges(graph, needed)
        return [op for op in dead if op not in needed]
    return dead


def _add_back_edges(graph: Block, needed: set[Operation]) -> None:
    """A needed NextIteration source needs its sink, and all that the sink needs."""

    def needs(op: Operation) -> list[Operation]:
        return [*predecessors(op), *(op.results[1].users if op.kind == executor.SOURCE else ())]

    needed.update(reachable([op for op in needed if op.kind == executor.SOURCE], needs))
