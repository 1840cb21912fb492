"""The ops of a TPU program that no folding removes before XLA sees them. It errs towards fewer."""

from collections.abc import Container, Sequence

from partitioner.dialects import tf
from partitioner.ir import Block, Function, Operation, Value
from partitioner.ops import calls, traits

_BRANCHES = traits.IF | traits.CASE | {tf.IF_REGION, tf.CASE_REGION}
_LOOPS = traits.WHILE | {tf.WHILE_REGION}
_KEEP_UNKNOWN = tf.kinds(
    "Identity Cast ToBool Less LessEqual Greater GreaterEqual Equal NotEqual LogicalNot"
    " Any All IsNan IsFinite Add AddV2 Sub Squeeze"
)
"""One operand that is not a constant keeps these from being folded."""
_SHORT_CIRCUIT = tf.kinds("LogicalAnd LogicalOr")
_DEEPEST = 8
"""How far back a condition is followed."""
_READ_ONLY_SHAPES = tf.kinds("Shape ShapeN Size Rank ZerosLike OnesLike")


def surviving_ops(functions: Sequence[Function], effects: Container[str]) -> set[Operation]:
    """The ops of the kinds `effects` that surely stay, and what they or the program's results use.

    The entry is the last of the `functions`.
    """
    entry, bodies = functions[-1].body, {each.name: each.body for each in functions}
    parameters: set[Value] = set(entry.args)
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
            if not _may_fold(op, blocks, parameters):
                pending += [each for b in blocks if b not in entered for each in roots(b)]
                entered.update(blocks)
        elif op.kind not in _READ_ONLY_SHAPES:
            pending += [each.op for each in op.operands if each.op is not None]
    return found


def _runs_blocks(op: Operation) -> bool:
    return op.kind in traits.CALLER or bool(op.regions)


def _may_fold(op: Operation, blocks: Sequence[Block], parameters: set[Value]) -> bool:
    """Whether the op's condition may be a constant."""
    if op.kind in _BRANCHES:
        return not any(_is_unknown(each, [parameters]) for each in op.operands[:1])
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
    return not any(_is_unknown(each, [parameters, changing]) for each in goes_on)


def _is_unknown(value: Value, unknown: Sequence[set[Value]], depth: int = _DEEPEST) -> bool:
    """Whether the value surely is no constant, given that those in `unknown` are none."""
    op = value.op
    if op is None or depth == 0:
        return any(value in each for each in unknown)
    operands = (_is_unknown(each, unknown, depth - 1) for each in op.operands[:2])
    return (
        all(operands) if op.kind in _SHORT_CIRCUIT else op.kind in _KEEP_UNKNOWN and any(operands)
    )
