"""What placement counts as the work of an op."""

from partitioner.dialects import tf
from partitioner.ir import Operation
from partitioner.ops import costs, record_of, traits

_SMALL_CONSTANT = 256
"""In elements."""


def is_small_constant(op: Operation) -> bool:
    """Such a constant is written into each launch that uses it, and never copied at run time."""
    if (op.kind != tf.CONST and op.kind not in traits.LITERAL) or tf.device_of(op):
        return False
    if op.operands or len(op.results) != 1:
        return False
    type = op.result.type
    if not type.is_tensor:  # The absent operand of TensorFlow Lite.
        return True
    declared = getattr(op.attrs.get("value"), "type", type)
    shape = type.shape if type.is_static else declared.shape
    return shape is not None and costs.elements_in(shape) <= _SMALL_CONSTANT


def work_of(op: Operation, sizes: costs.Sizes) -> float:
    """The op's FLOPs, or the elements that it copies."""
    rule = record_of(op.kind).flops
    return (costs.per_element if rule is costs.copies else rule)(op, sizes)
