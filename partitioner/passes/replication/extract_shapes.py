import math
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.compile_time import SHAPE_ARITHMETIC, compile_time_values
from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation, Value
from partitioner.ir.attributes import Dense
from partitioner.ir.rewrite import clone
from partitioner.ir.types import shapes_agree
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.regions import bypass_outer_results

_LARGEST_CONSTANT = 64
"""Elements. Anything larger is tensor compute, which stays on the device."""


@dataclass(frozen=True)
class ExtractShapes(Pass):
    """Takes Shape of a replicated input out of its cluster, so that it can be hoisted.

    Small pure ops that depend only on such shapes and on constants go with it. TensorFlow has no
    such pass. A Shape stays if an op in the cluster may need its value as a compile-time
    constant, as Reshape, Fill and Tile do, or if the input is padded. Tensor compute stays on
    the device.
    """

    name = "extract-shapes"
    anchors = (tf.SHAPE,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for cluster in module.body.find(device.CLUSTER):
            if cluster.parent is not None and cluster.parent.kind == device.REPLICATE:
                _extract(cluster, device.Replicate(cluster.parent), context)


def _extract(cluster: Operation, replicate: device.Replicate, context: Context) -> None:
    body = cluster.body
    shapes = [
        op
        for op in body.ops
        if op.kind == tf.SHAPE and tf.strip_identities(op.operands[0]) in replicate.op.body.args
    ]
    if not shapes:
        return
    needed_by = compile_time_values(body)
    is_padded = bool(cluster.attrs.array("padding_map") or body.find(*traits.SETS_BOUND))
    leaving: dict[Operation, None] = {}
    for op in shapes:
        source = tf.strip_identities(op.operands[0])
        if obstacle := _obstacle(op, replicate, is_padded, needed_by.get(op.result)):
            context.decide(op, "kept", obstacle)
        else:
            op.set_operand(0, source)
            leaving[op] = None
    for op in body.ops if leaving else ():
        if _is_shape_arithmetic(op, leaving, replicate):
            leaving[op] = None

    copies: dict[Value, Value] = {}
    for op in leaving:
        for constant in (value.op for value in op.operands if value not in copies):
            if constant is not None and constant.kind == tf.CONST and constant.block is body:
                clone(constant, copies).move_before(cluster)
        op.set_operands([copies.get(each, each) for each in op.operands])
        reason = "it needs only shapes, so it leaves the cluster"
        context.rewriter.move_before(op, cluster, "moved", reason)
    for constant in (value.op for value in copies if not value.users):
        if constant is not None:
            context.rewriter.erase(constant)
    bypass_outer_results(cluster)


def _obstacle(
    shape: Operation, replicate: device.Replicate, is_padded: bool, needer: Operation | None
) -> str:
    """Why the Shape must stay, or ""."""
    if is_padded:
        return "the inputs are padded, so only the device knows their true shapes"
    if needer is not None:
        return f"{needer.label} may need its value as a compile-time constant"
    if _is_pinned(shape, replicate):
        return "it is pinned to a device of each replica"
    operands = replicate.operands_for(tf.strip_identities(shape.operands[0]))
    if not all(shapes_agree(each.type.shape, operands[0].type.shape) for each in operands):
        return "the replicas of its input differ in shape"
    return ""


def _is_pinned(op: Operation, replicate: device.Replicate) -> bool:
    return replicate.is_on_virtual_device(op) or tf.OUTSIDE_TAG in op.attrs


def _is_shape_arithmetic(
    op: Operation, leaving: dict[Operation, None], replicate: device.Replicate
) -> bool:
    if op.kind not in SHAPE_ARITHMETIC or not any(each.op in leaving for each in op.operands):
        return False
    return not _is_pinned(op, replicate) and all(
        each.op in leaving or _is_small_constant(each) for each in op.operands
    )


def _is_small_constant(value: Value) -> bool:
    constant = value.op.attrs.get("value") if value.op and value.op.kind == tf.CONST else None
    shape = constant.type.shape if isinstance(constant, Dense) else None
    return shape is not None and len(shape) <= 1 and math.prod(shape) <= _LARGEST_CONSTANT
