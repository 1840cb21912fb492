"""The region-branch interface: how values flow, unchanged, into and out of regions."""

from partitioner.dialects import device, tf
from partitioner.ir import Operation, Value
from partitioner.ops import traits


def incoming(value: Value) -> list[Value] | None:
    """What a region's argument, or the result of an op with regions, can be.

    None for any other value, and where it is not known when a region runs.
    """
    op, index = value.op or value.block.parent, value.index
    if op is None or not op.regions:
        return None
    if op.kind == tf.WHILE_REGION:
        condition, body = (region.terminator.operands for region in op.regions)
        return [op.operands[index], body[index], *condition[index + 1 : index + 2]]
    if op.kind == device.REPLICATE:
        view = device.Replicate(op)
        if value.op is None:
            return view.operands_for(value)
        return [op.body.terminator.operands[index // view.n]]
    if value.op is None:
        return None
    if op.kind in traits.RETURNS_REGION:
        return [region.terminator.operands[index] for region in op.regions]
    if op.kind == device.PARALLEL_EXECUTE:
        for region in op.regions:
            returned = region.terminator.operands
            if index < len(returned):
                return [returned[index]]
            index -= len(returned)
    return None


def outgoing(op: Operation, index: int) -> list[Value] | None:
    """The values that an operand of a terminator, or of an op with regions, becomes.

    None if the op computes with the operand, as a branch does with its selector.
    """
    if op.kind == tf.WHILE_REGION:
        return _loop_variable(op, index)
    if op.kind == device.REPLICATE:
        view = device.Replicate(op)
        spread = view.replicated_count * view.n
        at = index // view.n if index < spread else index - spread + view.replicated_count
        return [op.body.args[at]]
    parent = op.parent
    if parent is None or op.kind not in traits.TERMINATOR:
        return None
    if parent.kind == tf.WHILE_REGION:
        index -= op.block is parent.body  # A condition yields its verdict first.
        return _loop_variable(parent, index) if index >= 0 else None
    if parent.kind == device.REPLICATE:
        return device.Replicate(parent).results_for(index)
    if parent.kind == device.PARALLEL_EXECUTE:
        earlier = parent.regions[: parent.regions.index(op.block)]
        return [parent.results[index + sum(len(each.terminator.operands) for each in earlier)]]
    return parent.results[index : index + 1] if parent.kind in traits.RETURNS_REGION else None


def _loop_variable(loop: Operation, index: int) -> list[Value]:
    return [loop.results[index], *[region.args[index] for region in loop.regions]]
