from dataclasses import dataclass

from partitioner.analysis.dataflow import reachable
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import count
from partitioner.dialects import executor
from partitioner.dialects.entry_points import has_known_fetches
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.rewrite import inputs_of
from partitioner.ir.topological import predecessors
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class PruneGraph(Pass):
    """Removes the nodes of a graph that no fetch needs, since TensorFlow would not run them.

    It keeps the kinds of op in `ops-to-preserve`, and those that always run, such as
    CheckNumerics. It warns when it removes an op with an effect. A function `main` without
    `tf.entry_function` is left whole: its fetches are not known yet.
    """

    name = "tf-executor-graph-pruning"
    anchors = (executor.GRAPH,)

    ops_to_preserve: tuple[str, ...] = ()

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            if not has_known_fetches(function):
                continue
            for graph in function.body.find(executor.GRAPH)[::-1]:
                dead = _dead_nodes(graph.body, self.ops_to_preserve)
                if dead:
                    _remove(dead, module, context)


def _dead_nodes(graph: Block, preserved: tuple[str, ...]) -> list[Operation]:
    kept_kinds = [
        kind for kind in graph.possible_kinds() if kind in preserved or kind in traits.MUST_RUN
    ]
    needed = {graph.terminator}
    for kept in graph.find(*kept_kinds):
        node = graph.ancestor_of(kept)
        if node is not None and (node is kept or node.kind == executor.ISLAND):
            needed.add(node)
    used: set[Value] = set()
    dead = []
    # Inputs precede their users, so one sweep backwards is enough, except around loops.
    for op in reversed(graph.ops):
        if used.isdisjoint(op.results) and op not in needed:
            dead.append(op)
            continue
        used.update(inputs_of(op))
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


def _remove(dead: list[Operation], module: Module, context: Context) -> None:
    analysis = EffectAnalysis(module)
    acting = [op for op in dead if (effects := analysis.of(op)).writes or effects.world]
    if acting:
        message = (
            f"Removed {count(len(acting), 'op')} with an effect that no fetch waits for,"
            f" starting with {acting[0].label}."
        )
        context.warn("pruned-effect", message, "To run such an op, fetch it as `^name`.", *acting)
    for op in dead:
        context.decide(op, "removed", "no fetch needs it")
        op.erase()
