"""tf-device-cluster-formation"""

from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import executor, tf
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.devices.grouping import group_in_listed_order, needs_of
from partitioner.passes.devices.launches import apply_groups, launch_device
from partitioner.rewrite.regions import wrap_each


@dataclass(frozen=True)
class FormLaunches(Pass):
    """Groups the ops of each function and island that name one device into `tf_device.launch` ops.

    An op joins the latest launch of its device, unless it needs something outside that needs the
    launch, or must follow an effect that is listed after it. A launch stands where its last op
    stood, and the ops in between that depend on it, by data or by effect, move behind it.

    Names are compared by meaning: `/gpu:0` is `/device:GPU:0`. The launch has the spelling of its
    first op.
    """

    name = "tf-device-cluster-formation"

    def run(self, module: Module, context: Context) -> None:
        nodes = [op for graph in module.body.find(executor.GRAPH) for op in graph.body.ops]
        placed = [op for op in nodes if op.kind.startswith("tf.") and launch_device(op)]
        wrap_each(placed, executor.ISLAND, context.rewriter)
        blocks = [function.body for function in module.functions]
        blocks += [island.body for island in module.body.find(executor.ISLAND)]
        analysis = EffectAnalysis(module)
        plans = []
        for block in blocks:
            devices = [launch_device(op) for op in block.ops[:-1]]
            if any(devices):
                groups = group_in_listed_order(devices, *needs_of(block, analysis))
                pairs = zip(block.ops, devices, strict=False)
                plans.append((block, groups, [name and tf.device_of(op) for op, name in pairs]))
        for block, groups, spellings in plans:
            apply_groups(block, groups, spellings)
