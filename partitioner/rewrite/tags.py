"""Removes from ops what the cluster around them says for them."""

from partitioner.dialects import device, tf
from partitioner.ir import Attrs, Operation
from partitioner.ops.resources import resource_name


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
