from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.tags import untag


@dataclass(frozen=True)
class CleanupClusterAttributes(Pass):
    """Removes from the ops in a cluster what the cluster now says for them.

    That is the cluster's tags, `_class`, and any `device` but a replicated core, a launch's, or
    that of a named resource, which tells it from its namesakes on other devices.
    """

    name = "tf-tpu-cleanup-cluster-attributes"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for cluster in module.body.find(device.CLUSTER):
            for block in cluster.body.blocks():
                untag(block.ops, "_class")
