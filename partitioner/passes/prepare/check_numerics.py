from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.identities import remove_identities


@dataclass(frozen=True)
class RemoveCheckNumerics(Pass):
    """Removes CheckNumerics, so that NaN and infinity no longer stop a step.

    This changes what the graph does, so no pipeline has it. Where `remove-stop-gradient` would
    leave an Identity, so does this pass.
    """

    name = "remove-check-numerics"
    anchors = ("tf.CheckNumerics", "tf.CheckNumericsV2")
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        remove_identities(module, context, self.anchors, "the pipeline asks for no numeric checks")
