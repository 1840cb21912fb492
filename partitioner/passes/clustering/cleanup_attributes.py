from dataclasses import dataclass

from partitioner.dialects import device, tf
from partitioner.ir import Attrs, Module, Operation
from partitioner.ops.resources import resource_name
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class CleanupClusterAttributes(Pass):
    """Removes from the ops in a cluster what the cluster now says for them.

    That is the cluster's tags, `_class`, and any `device` but a replicated core, a launch's, or
    that of a named resource, which tells it from its namesakes on other devices.
    """

    name = "tf-tpu-cleanup-cluster-attributes"

    def run(self, module: Module, context: Context) -> None:
        for cluster in module.body.find(device.CLUSTER):
            for block in cluster.body.blocks():
                untag(block.ops, "_class")


def untag(ops: list[Operation], *more: str) -> None:
    """Removes the cluster tags, the attributes in `more`, and a device that means nothing."""
    tags = (tf.CLUSTER_TAG, tf.DEVICE_TYPE_TAG, *more)

    def plain(attrs: Attrs) -> Attrs:
        on_core = tf.REPLICATED_CORE in attrs.string(tf.DEVICE)
        return attrs.without(*tags) if on_core else attrs.without(*tags, tf.DEVICE)

    changed: dict[Attrs, Attrs] = {}
    for op in ops:
        if not op.operands and (op.kind == device.LAUNCH or resource_name(op) is not None):
            op.attrs = op.attrs.without(*tags)
            continue
        new = changed.get(op.attrs)
        if new is None:
            new = changed[op.attrs] = plain(op.attrs)
        op.attrs = new
