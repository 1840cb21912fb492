"""tf-device-cluster-outlining"""

from dataclasses import dataclass

from partitioner.dialects import device
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor


@dataclass(frozen=True)
class OutlineClusters(Pass):
    """Moves the body of each `tf_device.cluster` into a private function.

    A `tf_device.cluster_func` with the cluster's attributes calls it, and passes the values that
    the body took from outside, in order of first use. The function is named `_func`, or by the
    cluster's `_cluster_outlined_function_name`, with a number if that name is taken.
    """

    name = "tf-device-cluster-outlining"
    anchors = (device.CLUSTER,)

    def run(self, module: Module, context: Context) -> None:
        editor = FunctionEditor(module, context.rewriter)
        for cluster in module.body.find(device.CLUSTER):
            editor.outline_as_call(cluster, device.CLUSTER_FUNC)
