"""What the passes over outlined clusters share."""

from collections import Counter

from partitioner.dialects import device, tf
from partitioner.ir import Operation, Value


def outer_results(call: Operation) -> list[Value]:
    """The call's results; for those that a parallel_execute only returns, its results."""
    parent = call.parent
    if parent is None or parent.kind != device.PARALLEL_EXECUTE:
        return call.results
    returned = [each for region in parent.regions for each in region.terminator.operands]
    outer, times = dict(zip(returned, parent.results, strict=True)), Counter(returned)
    return [outer[v] if times[v] == len(v.users) == 1 else v for v in call.results]


def sole_user(value: Value) -> Operation | None:
    return next(iter(value.users)) if len(value.users) == 1 else None


def sole_write(value: Value) -> Operation | None:
    """The AssignVariableOp that stores the value, if nothing else uses it."""
    user = sole_user(value)
    is_write = user is not None and user.kind == tf.ASSIGN and user.operands[0] is not value
    return user if is_write else None


def made_by(value: Value, kind: str) -> Operation | None:
    return value.op if value.op is not None and value.op.kind == kind else None
