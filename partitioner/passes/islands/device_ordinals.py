"""tf-replica-id-to-device-ordinal"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError
from partitioner.dialects.device_names import listed_devices
from partitioner.ir import Module, Operation
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.islands.enqueues import ORDINAL

REPLICA_ID = "_xla_replica_id"


@dataclass(frozen=True)
class ReplicaIdToDeviceOrdinal(Pass):
    """Tells each embedding enqueue whose `device_ordinal` is open which core of its host it feeds.

    That is its `_xla_replica_id` modulo the number of TPU cores on a host, as the module's
    `tf.devices` lists them. A function's only enqueue feeds core 0.
    """

    name = "tf-replica-id-to-device-ordinal"
    anchors = traits.ENQUEUES_EMBEDDING
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        cores = _cores_per_host(module)
        for function in module.functions if cores else ():
            enqueues = function.body.find(*traits.ENQUEUES_EMBEDDING)
            for op in enqueues:
                if op.attrs.integer(ORDINAL, -1) == -1:
                    replica = _replica(op) if len(enqueues) > 1 else 0
                    op.attrs = op.attrs.updated({ORDINAL: replica % cores})


def _cores_per_host(module: Module) -> int:
    cores = listed_devices(module, "TPU")
    return len(cores) // len({name[:3] for name in cores}) if cores else 0


def _replica(op: Operation) -> int:
    replica = op.attrs.integer(REPLICA_ID, -1)
    if replica < 0:
        raise GraphError(
            "missing-replica-id",
            f"Nothing says which core {op.label} feeds.",
            f"Set its `{ORDINAL}`, or run tf-replicate-to-island first.",
            op,
        )
    return replica
