from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import UsageError
from partitioner.inference.solver import infer_shapes
from partitioner.ir import Module
from partitioner.ops.shaping import spell
from partitioner.passes.base import Context, Pass
from partitioner.passes.shapes.given_shapes import given_shapes


@dataclass(frozen=True)
class InferShapes(Pass):
    """Refines the type of every value, in graphs and in functions alike.

    It follows values through calls, branches, loops, replicates and marker ops, and tracks the
    values of small integer tensors, from which most shapes come. A function that is called with two
    shapes, or a loop's variable whose shape changes, keeps only what all have in common. An op
    that has no shape rule keeps the type that the graph declares.

    A handle gets its variable's type from its callers, its uses or the request's `shapes`, and a
    list gets that of its elements. [Shapes](shapes.md) has the rules.

    It adds, removes and renames no op or function.
    """

    name = "refine-types"
    request_options = ("shapes",)
    preserves = (CallGraph, infer_shapes)

    def run(self, module: Module, context: Context) -> None:
        shapes = given_shapes(module, context.options.shapes)
        found = infer_shapes(module, shapes, context.outcomes)
        for handle, held in found.contradicted.items():
            uses = f"the graph uses it as {spell(held.shape)}"
            message = f"`shapes` gives {handle.label} other sizes, and {uses}."
            raise UsageError("bad-option", message, "Give sizes that agree with the graph.")
        context.rewriter.analyses.put(infer_shapes, module, found)
