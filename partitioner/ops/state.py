"""The interface of ops that keep their state in plain tensors, as TensorFlow Lite's LSTM does."""

from partitioner.ir import Module, Value
from partitioner.ops import traits
from partitioner.ops.record import record_of


def overwritten_tensors(module: Module) -> set[Value]:
    """The tensors that some op changes in place. What a user finds there depends on the order."""
    found: set[Value] = set()
    if module.body.may_hold(traits.RECURRENT):
        for op in module.body.find(*traits.RECURRENT):
            state = [
                op.operands[at] for at in record_of(op.kind).overwrites if at < len(op.operands)
            ]
            found.update([each for each in state if each.type.is_tensor])
    return found
