from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import count
from partitioner.dialects import executor
from partitioner.dialects.entry_points import has_known_fetches
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context, Pass
from partitioner.passes.graph.dead_nodes import dead_nodes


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
                dead = dead_nodes(graph.body, self.ops_to_preserve)
                if dead:
                    _remove(dead, module, context)


def _remove(dead: list[Operation], module: Module, context: Context) -> None:
    analysis = EffectAnalysis(module)
    suspects = [op for op in dead if not analysis.only_reads(op)]
    acting = [op for op in suspects if (effects := analysis.of(op)).writes or effects.world]
    if acting:
        message = (
            f"Removed {count(len(acting), 'op')} with an effect that no fetch waits for,"
            f" starting with {acting[0].label}."
        )
        context.warn("pruned-effect", message, "To run such an op, fetch it as `^name`.", *acting)
    for op in dead:
        context.decide(op, "removed", "no fetch needs it")
        op.erase()
