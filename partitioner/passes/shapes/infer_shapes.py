from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.inference.solver import infer_shapes
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class InferShapes(Pass):
    """Refines the type of every value, in graphs and in functions alike.

    It follows values through calls, branches, loops, replicates and marker ops, and tracks the
    values of small integer tensors, from which most shapes come. A function that is called with two
    shapes, or a loop's variable whose shape changes, keeps only what all have in common. An op
    that has no shape rule keeps the type that the graph declares.

    It adds, removes and renames no op or function.
    """

    name = "refine-types"
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        infer_shapes(module)
