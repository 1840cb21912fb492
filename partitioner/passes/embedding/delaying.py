"""Moves ops behind the compile op whose key they need, with all that must follow them."""

from partitioner.analysis.dependences import EffectEdges
from partitioner.analysis.effects import EffectAnalysis, Effects
from partitioner.diagnostics import GraphError
from partitioner.dialects import device
from partitioner.ir import Block, Operation
from partitioner.ir.rewrite import escaping_values, inputs_of
from partitioner.rewrite.regions import bypass_outer_results, split_launch
from partitioner.rewrite.rewriter import Rewriter


def delay(
    users: list[Operation],
    compile: Operation,
    block: Block,
    effects: EffectAnalysis,
    rewriter: Rewriter,
) -> None:
    """`block` holds them all, at any depth. Only a part of a launch moves, if that is enough."""
    end = block.ancestor_of(compile)
    assert end is not None
    holders = [each for op in users if (each := block.ancestor_of(op)) and each.is_before(end)]
    if not holders:
        return
    late = {each for op in users for each in _with_holders(op, block)}
    edges = EffectEdges(False)

    def is_late(op: Operation) -> bool:
        effect = effects.of(op)
        before = [each.op for each in inputs_of(op)]
        before += edges.add(op, effect) if effect.is_ordered else []
        if op in late or not late.isdisjoint(before):
            late.add(op)
        return op in late

    moving: list[Operation] = []
    op = min(holders, key=lambda each: each.order)
    while op is not end:
        following = op.next
        assert following is not None
        if op.kind != device.LAUNCH:
            moving += [op] if is_late(op) else []
        else:
            inside = [each for each in op.body.ops[:-1] if is_late(each)]
            if any(each.op in late for each in op.body.terminator.operands):
                bypass_outer_results(op)
            if inside:
                late.discard(op)
                moving.append(_split(op, inside, late))
                late.add(moving[-1])
        op = following
    # Compiling changes nothing that another op could see.
    last = effects.of(end)
    awaited = edges.add(end, Effects(last.reads, last.writes))
    awaited += [each.op for each in inputs_of(end) if each.op]
    if needed := next((each for each in awaited if each in late), None):
        message = (
            f"{users[0].label} needs the key of a compiled program, and compiling that program"
            f" needs {needed.label}, which must wait for it."
        )
        fix = "Give the cluster's inputs static shapes, as `tf.ensure_shape` does."
        raise GraphError("program-key-cycle", message, fix, users[0], compile)
    rewriter.move_after(moving, end, "moved", "")


def _with_holders(op: Operation, block: Block) -> list[Operation]:
    chain = [op]
    while chain[-1].block is not block and (parent := chain[-1].parent):
        chain.append(parent)
    return chain


def _split(launch: Operation, inside: list[Operation], late: set[Operation]) -> Operation:
    """The launch that holds the late ops."""
    early = [op for op in launch.body.ops[:-1] if op not in late]
    if not early:
        return launch
    stays, leaves = escaping_values(early, set(early)), escaping_values(inside, set(inside))
    return split_launch(launch, inside, stays, leaves)
