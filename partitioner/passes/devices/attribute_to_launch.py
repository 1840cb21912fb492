"""tf-device-attribute-to-launch"""

from dataclasses import dataclass

from partitioner.dialects import tf
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.devices.launches import wrap_each


@dataclass(frozen=True)
class AttributeToLaunch(Pass):
    """Puts each tf op that names a device into a `tf_device.launch` of its own.

    The `device` attribute moves from the op to the launch.
    """

    name = "tf-device-attribute-to-launch"

    def run(self, module: Module, context: Context) -> None:
        ops = module.body.walk()
        wrap_each([op for op in ops if tf.device_of(op) and op.kind.startswith("tf.")])
