"""The tags that send an op of a cluster to the host."""

from collections.abc import Iterable

from partitioner.dialects import device, tf
from partitioner.ir import Block, Module, Operation
from partitioner.ir.module import FUNC


def is_marked(op: Operation) -> bool:
    return tf.OUTSIDE_TAG in op.attrs


def on_host(op: Operation | None) -> bool:
    """Whether the op is marked, or an op of its cluster that holds it."""
    while op is not None and op.kind not in (device.CLUSTER, FUNC):
        if tf.OUTSIDE_TAG in op.attrs:
            return True
        op = op.block.parent
    return False


def mark(op: Operation, tag: str = "auto") -> None:
    op.attrs = op.attrs.updated({tf.OUTSIDE_TAG: tag})


def marked_ops(block: Block) -> list[Operation]:
    tag = tf.OUTSIDE_TAG
    return [op for op in block.walk() if tag in op.attrs]


def unmark_nested(ops: Iterable[Operation]) -> None:
    """A marked op takes along all that it holds, so marks inside it say nothing."""
    for op in ops:
        if on_host(op.parent):
            op.attrs = op.attrs.without(tf.OUTSIDE_TAG)


def settle_on_host(op: Operation) -> None:
    """Removes the tags and the TPU's device from an op that has reached a launch."""
    for each in op.walk():
        drops_device = each is op or bool(tf.device_of(each))
        each.attrs = each.attrs.without(tf.OUTSIDE_TAG, tf.MAP_TAG, *[tf.DEVICE] * drops_device)


def clusters_of(module: Module) -> list[Operation]:
    return module.body.find(device.CLUSTER)
