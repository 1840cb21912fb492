"""tf-tpu-colocate-composite-resource-ops"""

from dataclasses import dataclass

from partitioner.dialects import device, tf
from partitioner.dialects.device_names import core_alias
from partitioner.ir import Module, Operation, Value
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime import ops
from partitioner.rewrite.regions import wrap_each


@dataclass(frozen=True)
class ColocateComposites(Pass):
    """Runs each read and write of a packed variable on its replica's first core.

    A packed argument of a replicate is one handle for a variable on every replica, and the device
    of the op that uses it decides which is meant. This holds for replicates that have an execute
    op. An op that the graph has already put on another device stays there.
    """

    name = "tf-tpu-colocate-composite-resource-ops"
    anchors = (ops.EXECUTE, ops.EXECUTE_AND_UPDATE)

    def run(self, module: Module, context: Context) -> None:
        executes = module.body.find(ops.EXECUTE, ops.EXECUTE_AND_UPDATE)
        holders = {op.enclosing(device.REPLICATE): None for op in executes if ops.launch_of(op)}
        core = core_alias(0)
        for holder in holders:
            if holder is None or core not in holder.attrs.dictionary("devices"):
                continue
            accesses = _packed_accesses(device.Replicate(holder))
            for op, launch in zip(
                accesses, wrap_each(accesses, device.LAUNCH, context.rewriter), strict=True
            ):
                launch.attrs = launch.attrs.updated({tf.DEVICE: core})
                if tf.device_of(op):
                    op.attrs = op.attrs.without(tf.DEVICE)
                context.decide(op, "moved", "its packed variable lives on each replica's core")


def _packed_accesses(replicate: device.Replicate) -> list[Operation]:
    packed = replicate.op.body.args[replicate.replicated_count :]
    pending: list[tuple[Operation, Value]] = [(op, arg) for arg in packed for op in arg.users]
    found = []
    while pending:
        op, handle = pending.pop()
        if op.kind == tf.IDENTITY:
            pending += [(user, op.result) for user in op.result.users]
        elif op.kind in (tf.READ, tf.ASSIGN) and op.operands[0] is handle:
            where = tf.device_of(op)
            launch = op.enclosing(device.LAUNCH, device.CLUSTER, device.REPLICATE)
            if launch is replicate.op and (not where or ops.COMPOSITE in where):
                found.append(op)
    return found[::-1]
