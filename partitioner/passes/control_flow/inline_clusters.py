from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.forms import FUNCTIONAL
from partitioner.rewrite.functions import FunctionEditor
from partitioner.rewrite.inliner import CALLS, Inliner


@dataclass(frozen=True)
class InlineInClusters(Pass):
    """Makes each cluster hold all that it runs, and leaves the host's code as it is.

    This is `tf-functional-control-flow-to-regions` and `inline` for the ops in clusters, at any
    depth of calls. A function that the host calls too stays for the host, and a private one that
    only clusters called goes. A call marked `_noinline` stays unless it hides an op that is marked
    for the host, or one that looks a variable up by its name.

    Recursion, a missing callee and one with no body are errors only where a cluster reaches them.
    """

    name = "inline-in-clusters"
    anchors = CALLS | FUNCTIONAL

    def run(self, module: Module, context: Context) -> None:
        clusters = [op for each in module.functions for op in each.body.find(device.CLUSTER)]
        roots = dict.fromkeys(op for each in clusters for op in each.body.find(*CALLS, *FUNCTIONAL))
        if roots:
            graph = context.analysis(CallGraph, module)
            graph.checked_callees(roots, needs_bodies=True)
            inliner = Inliner(graph, list(roots), context.rewriter, opens_control_flow=True)
            inliner.expand(list(roots))
            FunctionEditor(module, context.rewriter).remove_dead(inliner.inlined)
