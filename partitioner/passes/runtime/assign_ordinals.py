"""assign-ordinals"""

from dataclasses import dataclass

from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context, Pass
from partitioner.passes.islands.enqueues import ORDINAL, Enqueues
from partitioner.passes.runtime.system import assign, find_hosts

_TRANSFERS = tf.kinds("_XlaRecvAtHost _XlaSendFromHost")


@dataclass(frozen=True)
class AssignOrdinals(Pass):
    """Makes the host ops of a cluster with one replica name the cores that execute it.

    The transfers in each host branch get the number of that branch's core as `device_ordinal`.
    The embedding enqueues that name no core, in the launches before and beside the cluster, get
    that of its first core. In a replicate, `tf-replicate-to-island` does both for each replica.
    """

    name = "assign-ordinals"
    anchors = (device.CLUSTER_FUNC,)
    request_options = ("devices", "topology")

    def run(self, module: Module, context: Context) -> None:
        clusters = [op for op in module.body.find(device.CLUSTER_FUNC) if _is_for_tpu(op)]
        alone = {op for op in clusters if not op.enclosing(device.REPLICATE)}
        if not alone:
            return
        hosts, enqueues = find_hosts(module, clusters, context), Enqueues(module, context.rewriter)
        for function in module.functions:
            waiting: list[Operation] = []
            for op in function.body.walk():
                if op in alone:
                    ordinals = [core.number or 0 for core in assign(op, hosts).cores[0]]
                    _bind_transfers(op, ordinals)
                    while waiting:
                        enqueues.bind(waiting.pop(), ordinals[0])
                elif enqueues.is_open(op) and _left_an_only_replica(op):
                    waiting.append(op)
        enqueues.erase_replaced()


def _is_for_tpu(cluster: Operation) -> bool:
    return tf.CLUSTER_TAG in cluster.attrs and cluster.attrs.get(tf.DEVICE_TYPE_TAG) in ("TPU", "")


def _left_an_only_replica(op: Operation) -> bool:
    return bool(op.enclosing(device.LAUNCH)) and not op.enclosing(device.REPLICATE)


def _bind_transfers(cluster: Operation, ordinals: list[int]) -> None:
    parallel = cluster.parent
    if parallel is None or parallel.kind != device.PARALLEL_EXECUTE:
        return
    branches = [region for region in parallel.regions if region is not cluster.block]
    for branch, ordinal in zip(branches, ordinals, strict=False):
        for op in branch.find(*_TRANSFERS):
            op.attrs = op.attrs.updated({ORDINAL: ordinal})
