"""tf-device-launch-outlining"""

from dataclasses import dataclass

from partitioner.dialects import device
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor


@dataclass(frozen=True)
class OutlineLaunches(Pass):
    """Moves the body of each `tf_device.launch` into a private function.

    A `tf_device.launch_func` on the same device calls it, and passes the values that the body took
    from outside, in order of first use.
    """

    name = "tf-device-launch-outlining"
    anchors = (device.LAUNCH,)

    def run(self, module: Module, context: Context) -> None:
        editor = FunctionEditor(module, context.rewriter)
        for launch in module.body.find(device.LAUNCH):
            editor.outline_as_call(launch, device.LAUNCH_FUNC)
