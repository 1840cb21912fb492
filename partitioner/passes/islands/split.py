"""tf-executor-split-into-island-per-op"""

from dataclasses import dataclass

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import executor
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.graphs import is_island, only_graph, split_islands


@dataclass(frozen=True)
class SplitIntoIslandPerOp(Pass):
    """Makes a node of each op in a graph's only island, with no control edges.

    The order of effects is then only in the order of the list. Run
    tf-executor-update-control-dependencies before the graph is used.
    """

    name = "tf-executor-split-into-island-per-op"

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            graph = only_graph(function)
            if len(graph.ops) != 2 or not is_island(graph.ops[0]):
                raise GraphError(
                    "not-one-island",
                    f"The graph of {quote(function.name)} does not consist of one island.",
                    "Run tf-executor-to-functional-conversion and"
                    " tf-functional-to-executor-conversion first.",
                    function,
                )
            graph.terminator.controls = ()
            islands = [node for node in graph.ops if node.kind == executor.ISLAND]
            split_islands(graph, islands, context.rewriter)
