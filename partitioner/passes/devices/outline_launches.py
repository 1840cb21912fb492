"""tf-device-launch-outlining"""

from dataclasses import dataclass

from partitioner.dialects import device
from partitioner.ir import Module, SymbolTable
from partitioner.passes.base import Context, Pass
from partitioner.passes.outlining.outline import outline_all


@dataclass(frozen=True)
class OutlineLaunches(Pass):
    """Moves the body of each `tf_device.launch` into a private function.

    A `tf_device.launch_func` on the same device calls it, and passes the values that the body took
    from outside, in order of first use.
    """

    name = "tf-device-launch-outlining"

    def run(self, module: Module, context: Context) -> None:
        launches = module.body.find(device.LAUNCH)
        if launches:
            outline_all(launches, device.LAUNCH_FUNC, SymbolTable(module))
