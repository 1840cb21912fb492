"""tf-tpu-annotate-dynamic-shape-inputs"""

from dataclasses import dataclass

from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation, Type, Value
from partitioner.ir.attributes import Scalar
from partitioner.ir.types import DYNAMIC, I32, tensor_type
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor


@dataclass(frozen=True)
class BoundInputs(Pass):
    """Turns each `TPUAnnotateTensorsWithDynamicShape` into bounds on a program's arguments.

    Where a launch passes an annotated vector to an outlined TPU cluster, the argument gets a
    dynamic size, which the size of the padded vector bounds. The cluster lists such arguments in
    `_dynamic_arg_index`. The annotations compute nothing, and are removed.
    """

    name = "tf-tpu-annotate-dynamic-shape-inputs"
    anchors = (tf.ANNOTATE_DYNAMIC,)

    def run(self, module: Module, context: Context) -> None:
        editor = FunctionEditor(module, context.rewriter)
        for cluster in module.body.find(device.CLUSTER_FUNC):
            if tf.CLUSTER_TAG in cluster.attrs:
                _bound_arguments(cluster, editor)
        for op in module.body.find(tf.ANNOTATE_DYNAMIC):
            context.rewriter.replace(op, list(op.operands), "it only marks sizes as bounds")


def _bound_arguments(cluster: Operation, editor: FunctionEditor) -> None:
    padded = {at: found for at, each in enumerate(cluster.operands) if (found := _padded(each))}
    indices = tuple(Scalar(str(at), I32) for at in padded)
    cluster.attrs = cluster.attrs.updated({device.BOUNDED_ARGUMENTS: indices})
    if not padded:
        return
    args = editor.own_callee(cluster).args
    for at, value in padded.items():
        _return_directly(cluster.operands[at], value)
        if value.type.is_static and len(value.type.shape or ()) == 1:
            _retype(args[at], _bounded(value.type))


def _padded(operand: Value) -> Value | None:
    """The tensor that a launch annotates and returns as `operand`."""
    launch = operand.op
    if launch is None or launch.kind != device.LAUNCH:
        return None
    returned = tf.strip_identities(launch.body.terminator.operands[operand.index])
    if returned.op is None or returned.op.kind != tf.ANNOTATE_DYNAMIC:
        return None
    return returned.op.operands[returned.index]


def _return_directly(result: Value, padded: Value) -> None:
    """With the padded size in its type, the compile op need not be given the input's shape."""
    assert result.op is not None
    result.op.body.terminator.set_operand(result.index, padded)
    if padded.type.is_static:
        _retype(result, padded.type)


def _retype(value: Value, type: Type) -> None:
    """The users that need the old type get a Cast to it."""
    old = Value(value.type, value.op, value.index)
    for user in list(value.users):
        if user.kind != device.CLUSTER_FUNC:
            user.set_operands([old if each is value else each for each in user.operands])
    value.type = type
    tf.forward_values({old: value})


def _bounded(vector: Type) -> Type:
    (size,) = vector.shape or ()
    return tensor_type(vector.element, (DYNAMIC,), f"#mhlo.type_extensions<bounds = [{size}]>")
