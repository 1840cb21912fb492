"""Region surgery that several passes share."""

from collections.abc import Collection, Sequence

from partitioner.dialects import device, tf
from partitioner.ir import Builder, Operation, Value
from partitioner.ir.rewrite import replace_values


def wrap_in_region(ops: Sequence[Operation], kind: str, source: Operation) -> Operation:
    """Moves ops of one block, given in order, into a new cluster or launch where the last stood.

    It returns the values that are used outside. The caller moves users that now come too early.
    """
    holder = Builder.after(ops[-1], source).create(kind)
    body = holder.add_region()
    inside = set(ops)
    for op in ops:
        op.detach()
    body.set_ops(list(ops))
    inside.update(each for op in ops if op.regions for each in op.walk())
    escaping = [value for op in ops for value in op.results if not inside.issuperset(value.users)]
    outer = {value: holder.add_result(value.type) for value in escaping}
    replace_values(outer, lambda user: user not in inside)
    Builder.at_end(body).terminator(device.RETURN, escaping)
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
