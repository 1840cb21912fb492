"""assign-devices"""

from dataclasses import dataclass

from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime.system import list_tpus
from partitioner.topology.placement import CLUSTER_KINDS


@dataclass(frozen=True)
class AssignDevices(Pass):
    """Lists the TPUs in the module's `tf.devices`, for the passes that place host ops and clusters.

    They are those of the request's option `devices`. Without it, a module that lists no TPU gets
    those of its first cluster's topology, or else of the option `topology`.
    """

    name = "assign-devices"
    request_options = ("devices", "topology")

    def run(self, module: Module, context: Context) -> None:
        list_tpus(module, module.body.find(*CLUSTER_KINDS), context.options)
