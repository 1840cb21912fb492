"""tf-extract-tpu-copy-with-dynamic-shape-op"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, executor, tf
from partitioner.dialects.device_names import canonical_device, core_alias, host_alias, is_core
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime import ops
from partitioner.rewrite.regions import split_launch
from partitioner.topology.placement import tpu_hosts


@dataclass(frozen=True)
class ExtractCopies(Pass):
    """Moves each `TPUCopyWithDynamicShape` from its host's launch into a launch on a TPU.

    The op copies the filled part of padded buffers to a core, and only a TPU has its kernel.
    It goes to the core that executes with its results. If none does, it goes to the first core of
    its replica or of the system, and must come from that core's host. A copy stays if another op
    in its launch uses it.
    """

    name = "tf-extract-tpu-copy-with-dynamic-shape-op"
    anchors = (tf.COPY_DYNAMIC,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for copy in module.body.find(tf.COPY_DYNAMIC):
            launch = copy.parent
            if launch is None or launch.kind != device.LAUNCH or executor.is_graph(launch.block):
                continue
            if is_core(tf.device_of(launch)):
                continue
            end = launch.body.terminator
            users = [user for each in copy.results for user in each.users if user is not end]
            if users:
                context.decide(copy, "kept", f"{users[0].label} uses it on the host")
                continue
            core = _executing_core(copy, launch) or _first_core(copy, launch, module)
            stays = [each for each in end.operands if each.op is not copy]
            stays += [each for each in copy.operands if each.block is launch.body]
            moved = split_launch(launch, [copy], list(dict.fromkeys(stays)), copy.results)
            moved.attrs = moved.attrs.updated({tf.DEVICE: core})
            context.decide(copy, "moved", f"it fills buffers on {quote(core)}")


def _executing_core(copy: Operation, launch: Operation) -> str:
    pairs = zip(launch.results, launch.body.terminator.operands, strict=True)
    users = (user for result, value in pairs if value.op is copy for user in result.users)
    executes = (op for op in users if op.kind in (ops.EXECUTE, ops.EXECUTE_AND_UPDATE))
    return min(map(device.placement_of, executes), default="")


def _first_core(copy: Operation, launch: Operation, module: Module) -> str:
    host = tf.device_of(launch)
    if host == host_alias(0):
        return core_alias(0)
    hosts = tpu_hosts(module)
    if hosts and canonical_device(host) == canonical_device(hosts[0][0].host):
        return str(hosts[0][0])
    message = f"{copy.label} copies to a TPU from {quote(host)}, which is not the first TPU's host."
    fix = "Make it a host op at the start of its cluster, and list the TPUs in `tf.devices`."
    raise GraphError("misplaced-dynamic-copy", message, fix, copy)
