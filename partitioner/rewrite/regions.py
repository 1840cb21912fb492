"""Wraps ops in a cluster, a launch or an island, and changes what such an op returns."""

from collections.abc import Collection, Sequence

from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Builder, Operation, Value
from partitioner.ir.rewrite import escaping_values, replace_inside, replace_values
from partitioner.rewrite.rewriter import Rewriter


def new_region_op(
    kind: str, ops: Sequence[Operation], returned: Sequence[Value], source: Operation
) -> Operation:
    """A detached op whose results nothing uses yet. It takes `ops` as `Block.set_ops` does."""
    is_island = kind == executor.ISLAND
    types = [value.type for value in returned]
    parent = Builder.at_end(Block(), source).create(kind, (), types, name="" if is_island else None)
    parent.detach()
    end = Operation(executor.YIELD if is_island else device.RETURN, list(returned))
    parent.add_region().set_ops([*ops, end])
    return parent


def wrap_in_region(
    ops: list[Operation], kind: str, source: Operation, escaping: list[Value] | None = None
) -> Operation:
    """Moves ops of one block, given in order, into a new op that stands where the last stood.

    It returns the values that are used outside; pass `escaping` if they are known. The caller
    moves users that now come too early. For nodes of a graph, use `wrap_each`.
    """
    if escaping is None:
        escaping = escaping_values(ops, set(ops))
    block, anchor = ops[-1].block, ops[-1].next
    for op in ops:
        op.detach()
    parent = new_region_op(kind, ops, escaping, source)
    block.insert(parent, anchor)
    body = parent.body
    inner = adopt_results(parent, escaping)
    replace_values(inner, lambda user: body.ancestor_of(user) is not None)
    return parent


def wrap_each(ops: Sequence[Operation], kind: str, rewriter: Rewriter) -> list[Operation]:
    """Puts each op into a new op of its own, which takes over its results and control edges."""
    parents = []
    for op in ops:
        stand_ins: list[Operation] = []  # Filled below: the op must be redirected before it moves.
        if executor.is_graph(op.block):
            rewriter.redirect(op, stand_ins)
        parent = wrap_in_region([op], kind, op, op.results)
        parent.controls, op.controls = op.controls, ()
        stand_ins.append(parent)
        parents.append(parent)
    rewriter.commit()
    return parents


def adopt_results(parent: Operation, values: Sequence[Value]) -> dict[Value, Value]:
    """Makes these values the op's results, and returns the unused ones that their ops get instead.

    No user changes, so one with thousands of operands is not rewritten for each of them.
    """
    adopted = list(values)
    fresh: dict[Value, Value] = {}
    for value in adopted:
        op = value.op
        assert op is not None
        fresh[value] = Value(value.type, op, value.index)
    for op in {value.op: None for value in adopted}:
        assert op is not None
        op.results = [fresh.get(result, result) for result in op.results]
    parent.set_results(adopted)
    return fresh


def set_returned(op: Operation, values: list[Value]) -> dict[Value, Value]:
    """Returns the new result for each value. The caller replaces the uses of the old results."""
    op.body.terminator.set_operands(values)
    op.results = []
    return {value: op.add_result(value.type) for value in values}


def split_launch(
    launch: Operation, ops: list[Operation], stays: list[Value], leaves: list[Value]
) -> Operation:
    """Moves ops that no other op in a launch needs into a new launch like it, right after it.

    The old one then returns `stays` and the new one `leaves`, which have all that later ops use.
    """
    returned = dict(zip(launch.results, launch.body.terminator.operands, strict=True))
    for op in ops:
        op.detach()
    new = new_region_op(device.LAUNCH, ops, leaves, ops[0])
    new.attrs = launch.attrs
    launch.block.insert(new, launch.next)
    outer = set_returned(launch, stays)
    replace_inside(new.body, outer)
    outer.update(zip(leaves, new.results, strict=True))
    tf.forward_values({result: outer.get(value, value) for result, value in returned.items()})
    return new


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


def keep_results(op: Operation, indices: list[int]) -> None:
    """Drops the other results of a region op, or the other variables of a loop."""
    op.set_results([op.results[index] for index in indices])
    is_loop = op.kind == tf.WHILE_REGION
    if is_loop:
        op.set_operands([op.operands[index] for index in indices])
    for region in op.regions:
        start = is_loop and region is op.body  # A condition yields its verdict first.
        verdict, values = region.terminator.operands[:start], region.terminator.operands[start:]
        region.terminator.set_operands(verdict + [values[index] for index in indices if values])
        if is_loop:
            region.set_arguments([region.args[index] for index in indices])
