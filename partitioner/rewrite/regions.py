"""Region surgery that several passes share."""

from collections.abc import Collection

from partitioner.dialects import device, tf
from partitioner.ir import Builder, Operation, Value
from partitioner.ir.rewrite import escaping_values, replace_values


def wrap_in_region(
    ops: list[Operation], kind: str, source: Operation, escaping: list[Value] | None = None
) -> Operation:
    """Moves ops of one block, given in order, into a new cluster or launch where the last stood.

    It returns the values that are used outside; pass `escaping_values` if they are known. The
    caller moves users that now come too early.
    """
    if escaping is None:
        escaping = escaping_values(ops, set(ops))
    holder = Builder.after(ops[-1], source).create(kind)
    body = holder.add_region()
    end = Operation(device.RETURN, [])
    content = []
    for op in ops:
        op.detach()
        content.append(op)
    content.append(end)
    body.set_ops(content)
    outer = {value: holder.add_result(value.type) for value in escaping}
    replace_values(outer, lambda user: body.ancestor_of(user) is None)
    end.set_operands(escaping)
    return holder


def drop_results(op: Operation, dropped: Collection[Value]) -> None:
    """Removes unused results of a cluster or a launch, and stops returning them."""
    end = op.body.terminator
    kept = [result for result in op.results if result not in dropped]
    end.set_operands([end.operands[result.index] for result in kept])
    op.set_results(kept)


def bypass_outer_results(op: Operation) -> None:
    """Lets the users of a cluster or a launch take directly what it only passes through."""
    pairs = zip(op.results, op.body.terminator.operands, strict=True)
    outer = {result: value for result, value in pairs if value.block is not op.body}
    tf.forward_values(outer)
    drop_results(op, outer)
