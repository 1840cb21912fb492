"""The ops of a TPU program that no folding removes before XLA sees them. It errs towards fewer."""

from collections.abc import Container, Sequence

from partitioner.dialects import tf
from partitioner.ir import Block, Function, Operation, Value
from partitioner.ops import calls, traits
from partitioner.passes.runtime.run_time import parameters_of, run_time_values

_BRANCHES = traits.IF | traits.CASE | {tf.IF_REGION, tf.CASE_REGION}
_LOOPS = traits.WHILE | {tf.WHILE_REGION}


def surviving_ops(functions: Sequence[Function], effects: Container[str]) -> set[Operation]:
    """The ops of the kinds `effects` that surely stay, and what they or the program's results use.

    The entry is the last of the `functions`.
    """
    entry, bodies = functions[-1].body, {each.name: each.body for each in functions}
    data = run_time_values(parameters_of(entry))
    found: set[Operation] = set()
    entered = {entry}

    def roots(block: Block) -> list[Operation]:
        return [op for op in block.ops if op.kind in effects or _runs_blocks(op)]

    pending = [*roots(entry), entry.terminator]
    while pending:
        op = pending.pop()
        if op in found:
            continue
        found.add(op)
        if _runs_blocks(op):
            names = calls.callees_of(op) if op.kind in traits.CALLER else []
            blocks = [*op.regions, *(bodies[name] for name in names if name in bodies)]
            if not _may_fold(op, blocks, data):
                pending += [each for b in blocks if b not in entered for each in roots(b)]
                entered.update(blocks)
        elif op.kind not in traits.READS_ONLY_SHAPES and op.kind not in traits.FILLS_LIKE:
            pending += [each.op for each in op.operands if each.op is not None]
    return found


def _runs_blocks(op: Operation) -> bool:
    return op.kind in traits.CALLER or bool(op.regions)


def _may_fold(op: Operation, blocks: Sequence[Block], data: set[Value]) -> bool:
    """Whether the op's condition may be a constant."""
    if op.kind in _BRANCHES:
        return data.isdisjoint(op.operands[:1])
    if op.kind not in _LOOPS:
        return False
    if len(blocks) != 2 or any(each.last is None for each in blocks):
        return True
    condition, body = blocks
    carried = zip(condition.args, body.args, body.terminator.operands, strict=False)
    changing: set[Value] = {
        seen for seen, old, new in carried if tf.strip_identities(new) is not old
    }
    goes_on = condition.terminator.operands[:1]
    return data.isdisjoint(goes_on) and run_time_values(changing, data).isdisjoint(goes_on)
