"""tf-functional-to-executor-conversion"""

from dataclasses import dataclass

from partitioner.dialects import executor
from partitioner.ir import Builder, Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.graphs import new_island


@dataclass(frozen=True)
class FunctionalToExecutor(Pass):
    """Puts the body of each function into a tf_executor.graph with a single island.

    A function that is one graph already is left as it is.
    """

    name = "tf-functional-to-executor-conversion"

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            *ops, end = function.body.ops
            if len(ops) == 1 and ops[0].kind == executor.GRAPH:
                continue
            island = new_island(ops, end.operands, function)
            function.body.set_ops([end])
            types = [value.type for value in end.operands]
            graph = Builder.before(end).create(executor.GRAPH, (), types)
            graph.add_region().insert(island)
            fetch = Builder.at_end(graph.body).terminator(executor.FETCH, island.results)
            fetch.controls = () if types else [island]
            end.set_operands(list(graph.results))
