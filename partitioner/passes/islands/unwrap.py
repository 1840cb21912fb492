"""unwrap-islands"""

from dataclasses import dataclass

from partitioner.dialects import executor
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite import graphs


@dataclass(frozen=True)
class UnwrapIslands(Pass):
    """Replaces each island that only wraps one op by that op, so that the graph is flat."""

    name = "unwrap-islands"
    anchors = (executor.ISLAND,)

    def run(self, module: Module, context: Context) -> None:
        for graph in module.body.find(executor.GRAPH):
            contents = {
                node: [op]
                for node in graph.body.ops
                if node.kind == executor.ISLAND
                and not node.operands
                and (op := graphs.wrapped_op(node))
                and op.kind != executor.GRAPH
            }
            if contents:
                for island, (op,) in contents.items():
                    op.controls = island.controls
                graphs.forward_yields(list(contents))
                graphs.replace_nodes(graph.body, contents, context.rewriter)
