"""Removes what only passes values on, so that each access names its handle directly."""

from partitioner.dialects import tf
from partitioner.ir import Block, Operation, Value
from partitioner.passes.base import Context

_PASS_THROUGH = frozenset({tf.IDENTITY, tf.IDENTITY_N, "tf.Cast"})


def remove_pass_through(block: Block, context: Context) -> None:
    sources: dict[Value, Value] = {}
    for op in block.walk():
        if op.kind in _PASS_THROUGH and _only_passes_on(op):
            for result, operand in zip(op.results, op.operands, strict=True):
                sources[result] = sources.get(operand, operand)
            context.decide(op, "removed", "it only passes a value on inside a cluster")
            op.erase()
    tf.forward_values(sources)


def _only_passes_on(op: Operation) -> bool:
    if all(each.type.is_resource for each in (*op.operands, *op.results)):
        return True
    # An Identity of a TF1 reference is a read.
    is_read = any(each.type.is_ref for each in op.operands)
    return op.kind != "tf.Cast" and not is_read and "_XlaSharding" not in op.attrs
