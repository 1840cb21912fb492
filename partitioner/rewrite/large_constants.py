"""Keeps one op for a large constant that was copied, since most formats repeat its elements."""

from collections.abc import Iterable

from partitioner.dialects import tf
from partitioner.ir import Attrs, Block, Operation, Type, Value
from partitioner.ir.core import order_of
from partitioner.ir.payloads import LARGE, size_of
from partitioner.ir.rewrite import replace_values
from partitioner.ops import traits
from partitioner.rewrite.rewriter import Rewriter


def is_large_constant(op: Operation) -> bool:
    return op.kind == tf.CONST and size_of(op.attrs.get("value")) >= LARGE


def merge_constants(constants: Iterable[Operation], rewriter: Rewriter) -> None:
    """Merges the equal ones of each cluster or function, also across its branches and loops."""
    groups: dict[tuple[Block, Attrs, Type], list[Operation]] = {}
    for op in constants:
        groups.setdefault((_scope(op), op.attrs, op.result.type), []).append(op)
    moves: list[tuple[Operation, Operation]] = []
    merged: dict[Value, Value] = {}
    for (scope, _, _), equal in groups.items():
        if len(equal) > 1:
            scope.number()
            first = min([scope.ancestor_of(op) or op for op in equal], key=order_of)
            kept = first if first in equal else equal[0]
            moves.append((kept, first))
            merged |= {op.result: kept.result for op in equal if op is not kept}
    for kept, first in moves:
        kept.move_before(first)
    replace_values(merged)
    for old, new in merged.items():
        assert old.op is not None
        rewriter.decide(old.op, "rewritten", f"it is the same large constant as {new.label}")
        old.op.erase()


def _scope(op: Operation) -> Block:
    """The outermost block in which the constant would still run in the same place."""
    block = op.block
    while tf.OUTSIDE_TAG not in op.attrs and not tf.is_tagged(op.attrs):
        parent = block.parent
        if parent is None or parent.kind not in traits.CONTROL_REGIONS:
            break
        if tf.OUTSIDE_TAG in parent.attrs or tf.is_tagged(parent.attrs):
            break
        block = parent.block
    return block
