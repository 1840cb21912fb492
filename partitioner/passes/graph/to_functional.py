from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.rewrite import replace_values
from partitioner.passes.base import Context, Pass
from partitioner.passes.clustering.dependencies import Dependencies, are_gathered
from partitioner.passes.clustering.tags import requested_clusters
from partitioner.rewrite.functions import splice

_Controls = dict[Operation, Sequence[Operation]]


@dataclass(frozen=True)
class ExecutorToFunctional(Pass):
    """Replaces each tf_executor.graph by its ops, in an order that its edges allow.

    The ops that are tagged for one cluster come to stand together, where the last of them stood.
    The ops in between go behind them if they depend on the cluster, and else before. So formation
    needs no control edges. A control edge into an op that marks an input or an output orders that
    op's users, and an edge out of one stands for what it waits for. A cycle through a cluster is
    refused if it needs a control edge; one of data alone is left for preflight and formation.

    It refuses TF1's control flow (Switch, Merge, Enter and their kin), which has no such order.
    Run functionalize-control-flow first: the graphs in which that encloses any are left whole.
    """

    name = "tf-executor-to-functional-conversion"
    anchors = (executor.GRAPH,)

    def run(self, module: Module, context: Context) -> None:
        graphs = module.body.find(executor.GRAPH)[::-1]
        graphs = [each for each in graphs if not executor.is_unstructured(each)]
        dissolved = [(graph.block, _dissolve(graph)) for graph in graphs]
        analysis = EffectAnalysis(module)
        for block, controls in dissolved[::-1]:
            if controls is not None:
                _gather_clusters(block, controls, analysis, context)


def _gather_clusters(
    block: Block, controls: _Controls, analysis: EffectAnalysis, context: Context
) -> None:
    clusters = requested_clusters(block)
    if are_gathered(clusters):
        return
    dependencies = Dependencies(block, clusters, analysis, controls)
    if not (cycles := dependencies.cycles()):
        dependencies.gather(context.rewriter)
    elif not Dependencies(block, clusters).cycles():
        raise GraphError.of(cycles)


def _dissolve(graph: Operation) -> _Controls | None:
    """Returns the ops' control inputs, if only those and the data edges order the block."""
    block, fetch = graph.block, graph.body.terminator
    ops = graph.body.ops[:-1]
    edges: _Controls = {}
    for op in ops:
        if op.controls:
            edges[op] = op.controls
            op.controls = ()
    is_whole_block = block.first is graph and graph.next is block.last
    if any(kind.startswith(executor.PREFIX) for kind in graph.body.kinds - {executor.FETCH}):
        _refuse_v1_control_flow(ops)
        # Order within an island is not in the edges, so the block's order must count in full.
        is_whole_block &= all(len(op.body.ops) == 2 for op in ops if op.kind == executor.ISLAND)
        single = {op: op.body.ops[0] if op.kind == executor.ISLAND else op for op in ops}
        edges = {single[op]: [single[each] for each in before] for op, before in edges.items()}
        graph.body.set_ops([*_without_islands(ops), fetch])
    replace_values(dict(zip(graph.results, splice(graph.body, graph), strict=False)))
    graph.detach()
    return edges if is_whole_block else None


def _without_islands(nodes: list[Operation]) -> list[Operation]:
    ops: list[Operation] = []
    yielded: dict[Value, Value] = {}
    for node in nodes:
        if node.kind != executor.ISLAND:
            ops.append(node)
            continue
        end = node.body.terminator
        for result, value in zip(node.results, end.operands, strict=True):
            yielded[result] = yielded.get(value, value)
        end.set_operands([])
        node.set_operands([])
        ops += node.body.ops[:-1]
    replace_values(yielded)
    return ops


def _refuse_v1_control_flow(nodes: list[Operation]) -> None:
    found = [
        op for op in nodes if op.kind.startswith(executor.PREFIX) and op.kind != executor.ISLAND
    ]
    if not found:
        return
    enter = next((op for op in found if op.kind == executor.ENTER), None)
    first = enter or found[0]
    what = f"the loop {quote(enter.attrs.string('frame_name'))}" if enter else "a branch"
    raise GraphError(
        "v1-control-flow",
        f"{first.label} ({first.kind}) belongs to {what} in TF1's control flow,"
        " which has no place in a list of ops.",
        "Run functionalize-control-flow first, as the default pipeline does.",
        first,
        *found,
    )
