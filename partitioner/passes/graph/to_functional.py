from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor
from partitioner.ir import Module, Operation, Value
from partitioner.ir.rewrite import replace_values
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import splice


@dataclass(frozen=True)
class ExecutorToFunctional(Pass):
    """Replaces each tf_executor.graph by its ops, in an order that its edges allow.

    It refuses TF1's control flow (Switch, Merge, Enter and their kin), which has no such order.
    """

    name = "tf-executor-to-functional-conversion"

    def run(self, module: Module, context: Context) -> None:
        for graph in module.body.find(executor.GRAPH)[::-1]:
            _dissolve(graph, context)


def _dissolve(graph: Operation, context: Context) -> None:
    block, fetch = graph.block, graph.body.terminator
    ops = graph.body.ops[:-1]
    edges: dict[Operation, Sequence[Operation]] = {}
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
    if is_whole_block:
        context.graph_edges[block] = edges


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
        " which cannot be partitioned.",
        "Call tf.compat.v1.enable_control_flow_v2() before building the graph, and export it with"
        " While and If ops that are not lowered.",
        first,
        *found,
    )
