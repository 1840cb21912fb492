"""tf-parallel-execute-to-islands"""

from dataclasses import dataclass

from partitioner.dialects import device
from partitioner.ir import Module, Operation, Value
from partitioner.passes.base import Context, Pass
from partitioner.passes.islands.unrolling import unroll
from partitioner.rewrite.graphs import new_island


@dataclass(frozen=True)
class ParallelExecuteToIslands(Pass):
    """Replaces each node of a graph that is a `tf_device.parallel_execute` by its branches.

    Each branch becomes an island, and the fetch waits for those that nothing else does. With
    `legacy-graph-export=false` each op becomes a node instead, with its branch in
    `_parallel_execution_ids`, for tf-executor-update-control-dependencies to put in order.
    """

    name = "tf-parallel-execute-to-islands"
    anchors = (device.PARALLEL_EXECUTE,)

    legacy_graph_export: bool = True

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            unroll(
                function,
                device.PARALLEL_EXECUTE,
                "p",
                expand_branches,
                context.rewriter,
                self.legacy_graph_export,
            )


def expand_branches(op: Operation) -> tuple[list[Operation], list[Value]]:
    islands = []
    for region in op.regions:
        *ops, end = region.ops
        islands.append(new_island(ops, end.operands, op))
        region.set_ops([end])
    return islands, [result for island in islands for result in island.results]
