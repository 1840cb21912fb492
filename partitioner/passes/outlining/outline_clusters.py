"""tf-device-cluster-outlining"""

from dataclasses import dataclass

from partitioner.dialects import device
from partitioner.ir import Module, SymbolTable
from partitioner.passes.base import Context, Pass
from partitioner.passes.outlining.outline import outline_all


@dataclass(frozen=True)
class OutlineClusters(Pass):
    """Moves the body of each `tf_device.cluster` into a private function.

    A `tf_device.cluster_func` with the cluster's attributes calls it, and passes the values that
    the body took from outside, in order of first use. The function is named `_func`, or by the
    cluster's `_cluster_outlined_function_name`, with a number if that name is taken.
    """

    name = "tf-device-cluster-outlining"

    def run(self, module: Module, context: Context) -> None:
        clusters = module.body.find(device.CLUSTER)
        if clusters:
            outline_all(clusters, device.CLUSTER_FUNC, SymbolTable(module))
