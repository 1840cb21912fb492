from collections import deque
from dataclasses import dataclass

from partitioner.diagnostics import GraphError
from partitioner.dialects import device, tf
from partitioner.dialects.cluster_tags import SOFT_PLACEMENT
from partitioner.ir import Module, Operation, Value
from partitioner.ir.rewrite import clone, inputs_of
from partitioner.ops.kernels import has_kernel, lacks_host_kernel
from partitioner.passes.base import Context, Pass
from partitioner.passes.host.hosts import make_room
from partitioner.passes.host.tags import clusters_of, mark, marked_ops, on_host, unmark_nested
from partitioner.passes.host.transferable import can_transfer, has_dynamic_result
from partitioner.passes.host.unsupported import (
    Unsupported,
    target_of,
    unsupported_ops,
)
from partitioner.rewrite.regions import bypass_outer_results

_STAY_ON_ONE_SIDE = ("string", "resource", "variant")


@dataclass(frozen=True)
class PlaceHostOps(Pass):
    """Marks for the host each op of a cluster that has no kernel, for its kind or its dtypes.

    That needs `allow_soft_placement` on the cluster. Without it, every such op is reported at
    once, with the calls that lead to it. A call that hides such an op moves as a whole. An op that
    is not in the kernel table stays where it is.

    Strings, handles and variants cannot be sent, so the ops that exchange one with a host op are
    marked too. A host op gets its own copy of a constant, so that it need not be sent.
    """

    name = "place-host-ops"
    anchors = (device.CLUSTER,)

    def run(self, module: Module, context: Context) -> None:
        refused: list[Unsupported] = []
        for cluster in clusters_of(module):
            target = target_of(cluster.attrs)
            # A callee is searched once, so a second call of it shows only when the first has moved.
            while found := unsupported_ops(module, cluster.body.walk(), target):
                if not cluster.attrs.flag(SOFT_PLACEMENT):
                    refused += found
                    break
                refused += [each for each in found if lacks_host_kernel(each.op.kind)]
                for each in found:
                    subject = f"{each.op.label}, which it calls," if each.calls else "it"
                    _move(each.entry, f"{subject} has {each.problem}", context)
            _keep_together(cluster, context)
            if not all(can_transfer(result.type) for result in cluster.results):
                make_room(cluster, context.rewriter)
                bypass_outer_results(cluster)
        if refused:
            raise GraphError.of([each.finding() for each in refused])


def _move(op: Operation, reason: str, context: Context) -> None:
    if not on_host(op):
        mark(op)
        context.decide(op, "moved", f"{reason}, so it runs on the host")


def _keep_together(cluster: Operation, context: Context) -> None:
    body, is_soft = cluster.body, cluster.attrs.flag(SOFT_PLACEMENT)
    marked = marked_ops(body)
    pending = deque([*marked, body.terminator])
    while pending:
        op = pending.popleft()
        for value, other in _partners(op, cluster):
            # A branch or a loop that yields the value has to move as a whole.
            moving = other.parent if other.kind == tf.YIELD else other
            if moving is None or moving is body.last or on_host(moving):
                continue
            if is_soft or has_kernel(moving) is not None:
                _move(moving, f"it shares a {value.type.dtype} with {op.label}", context)
                marked.append(moving)
                pending.append(moving)
    unmark_nested(marked)


def _partners(op: Operation, cluster: Operation) -> list[tuple[Value, Operation]]:
    """The values that tie a host op, or the cluster's end, to other ops, and those ops."""
    body = cluster.body
    found: list[tuple[Value, Operation]] = []
    for value in dict.fromkeys(inputs_of(op)):
        dtype = value.type.dtype
        is_tied = dtype in _STAY_ON_ONE_SIDE and (op is not body.last or dtype != "variant")
        is_constant = op is not body.last and value.op is not None and value.op.kind == tf.CONST
        source = _host_version(value, op, cluster) if is_tied or is_constant else value
        defining_op = source.op or source.block.parent
        if is_tied and defining_op is not None and body.defines(source):
            found.append((source, defining_op))
    for value in op.results:
        if value.type.dtype in _STAY_ON_ONE_SIDE:
            found += [(value, user) for user in value.users]
    return found


def _host_version(value: Value, op: Operation, cluster: Operation) -> Value:
    """Lets the op bypass the TPU's Identity ops, and gives it a copy of the TPU's constant."""
    # Shape inference sees a constant only if the op takes it directly, and not from a launch.
    is_for_shape = value.op is not None and value.op.kind == tf.CONST and has_dynamic_result(op)
    if (on_host(value.op) and not is_for_shape) or not cluster.body.defines(value):
        return value
    source = tf.strip_identities(value)
    defining_op = source.op
    if defining_op is not None and defining_op.kind == tf.CONST and cluster.body.defines(source):
        copy = clone(defining_op, {})
        copy.attrs = copy.attrs.without(tf.DEVICE, tf.OUTSIDE_TAG)
        copy.move_before(cluster)
        source = copy.result
    users = set(op.walk())
    tf.forward_values({value: source}, users.__contains__)
    # What is left unused would keep a string or a handle on the TPU.
    left = value.op
    while left is not None and left.kind in (tf.IDENTITY, tf.CONST) and not left.is_used:
        unused, left = left, left.operands[0].op if left.operands else None
        if cluster.body.ancestor_of(unused) is None or on_host(unused):
            break
        unused.erase()
    return source
