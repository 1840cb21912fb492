from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import count
from partitioner.dialects import executor
from partitioner.dialects.behaviour import must_run
from partitioner.ir import Block, Module, Operation
from partitioner.ir.rewrite import inputs_of
from partitioner.ir.topological import predecessors
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class PruneGraph(Pass):
    """Removes the nodes of a graph that no fetch needs, since TensorFlow would not run them.

    It keeps the kinds of op in `ops-to-preserve`, and those that always run, such as
    CheckNumerics. It warns when it removes an op with an effect. A function `main` without
    `tf.entry_function` is left whole: its fetches are not known yet.
    """

    name = "tf-executor-graph-pruning"

    ops_to_preserve: tuple[str, ...] = ()

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            if function.name == "main" and "tf.entry_function" not in function.attrs:
                continue
            for graph in function.body.find(executor.GRAPH)[::-1]:
                needed = self._needed(graph.body)
                if len(needed) < len(graph.body.ops):
                    _remove([op for op in graph.body.ops if op not in needed], module, context)

    def _needed(self, graph: Block) -> set[Operation]:
        ops = graph.ops
        kept_kinds = {
            kind
            for kind in {op.kind for op in graph.walk()}
            if kind in self.ops_to_preserve or must_run(kind)
        }
        needed = {graph.terminator}
        # Inputs precede their users, so one sweep backwards is enough, except around loops.
        pending = list(ops)
        while pending:
            op = pending.pop()
            if op not in needed:
                if op.kind not in kept_kinds and not (
                    op.kind == executor.ISLAND
                    and any(each.kind in kept_kinds for each in op.body.walk())
                ):
                    continue
                needed.add(op)
            for value in inputs_of(op) if op.regions else op.operands:
                if value.op is not None:
                    needed.add(value.op)
            if op.controls:
                needed.update(op.controls)
        if any(op.kind == executor.SOURCE for op in ops):
            _add_back_edges(graph, needed)
        return {op for op in needed if op.block is graph}


def _add_back_edges(graph: Block, needed: set[Operation]) -> None:
    """A needed NextIteration source needs its sink, and all that the sink needs."""
    pending = [op for op in graph.ops if op.kind == executor.SOURCE and op in needed]
    while pending:
        op = pending.pop()
        sinks = op.results[1].users if op.kind == executor.SOURCE else ()
        for each in (*predecessors(op), *sinks):
            if each not in needed:
                needed.add(each)
                pending.append(each)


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
