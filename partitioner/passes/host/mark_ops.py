from collections import deque
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError
from partitioner.dialects import device
from partitioner.dialects.cluster_tags import SOFT_PLACEMENT
from partitioner.ir import Module, Operation
from partitioner.ir.rewrite import post_order
from partitioner.ops.kernels import holds_string, is_lowered
from partitioner.passes.base import Context, Pass
from partitioner.passes.host.tags import clusters_of, mark, marked_ops, on_host, unmark_nested
from partitioner.passes.host.unsupported import Unsupported, target_of


@dataclass(frozen=True)
class MarkOpsForHost(Pass):
    """Gives `_xla_outside_compilation` to the ops of a cluster that TensorFlow's bridge cannot
    lower, and to those that take or make strings.

    Without `allow_soft_placement` on the cluster they are errors, all reported at once. Ops that
    exchange a variant with a host op are marked in either case.

    Like TensorFlow's pass, it ignores dtypes and callees, and takes an unknown op to have no
    kernel. The default pipeline uses `place-host-ops` instead.
    """

    name = "tf-mark-ops-for-outside-compilation"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        refused: list[Unsupported] = []
        for cluster in clusters_of(module):
            problem = f"no {target_of(cluster.attrs)} kernel"
            ops = [op for op in post_order(cluster.body) if not _is_supported(op)]
            is_soft = cluster.attrs.flag(SOFT_PLACEMENT)
            if is_soft:
                for number, op in enumerate(ops):
                    mark(op, f"auto{number}")
                    context.decide(op, "moved", f"it has {problem}, so it runs on the host")
            else:
                refused += [Unsupported(op, problem) for op in ops if not on_host(op)]
            _follow_variants(cluster, context)
            if is_soft:
                unmark_nested(marked_ops(cluster.body))
        if refused:
            raise GraphError.of([each.finding() for each in refused])


def _is_supported(op: Operation) -> bool:
    if not op.kind.startswith("tf.") or op.kind == "tf.Assert":
        return True
    return is_lowered(op.kind) and not any(holds_string(v.type) for v in op.operands + op.results)


def _follow_variants(cluster: Operation, context: Context) -> None:
    pending = deque(marked_ops(cluster.body))
    while pending:
        for op in pending.popleft().walk():
            defining_ops = [
                v.op for v in op.operands if v.type.dtype == "variant" and v.op is not None
            ]
            users = [user for v in op.results if v.type.dtype == "variant" for user in v.users]
            for other in defining_ops + users:
                is_inside = cluster.body.ancestor_of(other) is not None
                if is_inside and other.next is not None and not on_host(other):
                    mark(other)
                    pending.append(other)
                    context.decide(
                        other, "moved", f"it shares a variant with {op.label}, a host op"
                    )
