from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation
from partitioner.ir.rewrite import inputs_of
from partitioner.passes.base import Context, Pass
from partitioner.passes.host.tags import clusters_of, is_marked, mark

_TRIVIAL = ("tf.Cast", tf.IDENTITY)


@dataclass(frozen=True)
class ExpandHostComputation(Pass):
    """Marks a Cast or an Identity at the head of a cluster for the host if only host ops use it.

    The value then never visits the TPU, and its users can run before the cluster.
    """

    name = "tf-tpu-host-computation-expansion"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for cluster in clusters_of(module):
            body, tag = cluster.body, tf.OUTSIDE_TAG
            if not any(tag in op.attrs for op in body.ops):
                continue
            head: dict[Operation | None, None] = {}
            for op in body.ops:
                if (op.kind in _TRIVIAL or is_marked(op)) and all(
                    value.op in head or value.block is not body for value in inputs_of(op)
                ):
                    head[op] = None
            for op in [op for op in body.ops[::-1] if op in head and not is_marked(op)]:
                users = op.result.users
                if users and all(
                    is_marked(each) and tf.MAP_TAG not in each.attrs for each in users
                ):
                    mark(op, "")
                    context.decide(op, "moved", "only host ops use it, so it runs on the host too")
