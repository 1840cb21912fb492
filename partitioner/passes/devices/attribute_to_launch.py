"""tf-device-attribute-to-launch"""

from dataclasses import dataclass

from partitioner.dialects import device, tf
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.regions import wrap_each


@dataclass(frozen=True)
class AttributeToLaunch(Pass):
    """Puts each tf op that names a device into a `tf_device.launch` of its own.

    The `device` attribute moves from the op to the launch.
    """

    name = "tf-device-attribute-to-launch"

    def run(self, module: Module, context: Context) -> None:
        placed = [op for op in module.body.walk() if tf.device_of(op)]
        ops = [op for op in placed if op.kind.startswith("tf.") and op.kind != tf.YIELD]
        for op, launch in zip(ops, wrap_each(ops, device.LAUNCH, context.rewriter), strict=True):
            launch.attrs = launch.attrs.updated({tf.DEVICE: tf.device_of(op)})
            op.attrs = op.attrs.without(tf.DEVICE)
