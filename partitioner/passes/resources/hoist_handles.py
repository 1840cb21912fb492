from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.named import home_of, named_resources_in
from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.rewriter import Rewriter


@dataclass(frozen=True)
class HoistHandles(Pass):
    """Moves the ops that look a variable up by its name in front of their cluster.

    A TPU cannot look anything up, and only a variable whose handle comes from outside can be
    lifted. The handle of another named resource leaves too if it names a device, since the host
    must look there. An anonymous variable is new on each run, so its handle stays.
    """

    name = "hoist-handles"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for cluster in module.body.find(device.CLUSTER):
            hoist_handles(cluster, context.rewriter)


def hoist_handles(cluster: Operation, rewriter: Rewriter) -> None:
    for op in named_resources_in(cluster.body):
        home = home_of(op)
        if not op.operands and (home or op.kind == tf.VAR_HANDLE):
            plain = op.attrs.without(tf.DEVICE, tf.OUTSIDE_TAG)
            op.attrs = plain.updated({tf.DEVICE: home}) if home else plain
            reason = "only the host can look up a variable by its name"
            rewriter.move_before(op, cluster, "hoisted", reason)
