"""partition-by-device"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import quote
from partitioner.dialects import device, tf
from partitioner.ir import Block, Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.devices.form_xla_clusters import (
    cluster_all_compiled,
    is_xla_cluster,
)
from partitioner.passes.devices.grouping import (
    Groups,
    group_by_turns,
    group_in_listed_order,
    needs_of,
)
from partitioner.passes.devices.launches import apply_groups, launch_device


@dataclass(frozen=True)
class PartitionByDevice(Pass):
    """Partitions a graph that has no TPU cluster by the devices that it names.

    Calls that ask to be compiled become clusters, as in tf-xla-cluster-formation, and so does an
    entry function that asks for it. The other ops that name a device go into launches, under the
    canonical spelling of its name. Ops may leave their listed order if that makes fewer launches
    than tf-device-cluster-formation, but conflicting effects keep theirs.

    A graph with a TPU cluster is left as it is.
    """

    name = "partition-by-device"

    def run(self, module: Module, context: Context) -> None:
        clusters = module.body.find(device.CLUSTER, device.CLUSTER_FUNC)
        if not all(is_xla_cluster(cluster) for cluster in clusters):
            return
        calls = context.analysis(CallGraph, module)
        cluster_all_compiled(calls, context)
        analysis = EffectAnalysis(module)
        plans: list[tuple[Block, Groups, list[str]]] = []
        compiled = calls.device_functions()  # XLA places their ops.
        blocks = [each.body for each in module.functions if each not in compiled]
        for block in blocks:  # The list grows as it is read.
            devices = [launch_device(op) for op in block.ops[:-1]]
            for op, name in zip(block.ops, devices, strict=False):
                if not name and op.kind in tf.REGION_OPS:
                    blocks += op.regions
            if any(devices):
                plans.append((block, _fewest_groups(block, devices, analysis), devices))
        for plan in plans:
            for launch in apply_groups(*plan):
                reason = f"it names the device {quote(tf.device_of(launch))}"
                for op in launch.body.ops[:-1]:
                    context.decide(op, "moved", reason)


def _fewest_groups(block: Block, devices: list[str], analysis: EffectAnalysis) -> Groups:
    needs, effects = needs_of(block, analysis)
    listed = group_in_listed_order(devices, needs, effects)
    return min(listed, group_by_turns(devices, needs), key=len)
