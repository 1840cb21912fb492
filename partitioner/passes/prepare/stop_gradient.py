from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.identities import remove_identities


@dataclass(frozen=True)
class RemoveStopGradient(Pass):
    """Removes StopGradient, which matters only while gradients are being built.

    One that has control inputs, or whose input is in another cluster, on another device or of a
    less exact type, becomes an Identity. Do not differentiate the graph afterwards.
    """

    name = "remove-stop-gradient"
    anchors = ("tf.StopGradient",)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        remove_identities(module, context, self.anchors, "it gives its input back")
