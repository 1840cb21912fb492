"""Removes ops that give their input back."""

from collections.abc import Collection

from partitioner.dialects import device, executor, tf
from partitioner.dialects.sharding import SHARDING
from partitioner.ir import Builder, Module, Operation, Value
from partitioner.ir.types import types_agree
from partitioner.passes.base import Context
from partitioner.rewrite.patterns import apply_patterns
from partitioner.rewrite.placing import placement
from partitioner.rewrite.rewriter import Rewriter


def remove_identities(
    module: Module, context: Context, kinds: Collection[str], reason: str
) -> None:
    def remove(op: Operation, rewriter: Rewriter) -> bool:
        is_unary = len(op.operands) == len(op.results) == 1 and not op.regions
        if is_unary and types_agree(op.operands[0].type, op.result.type):
            bypass(op, rewriter, reason)
            return True
        rewriter.decide(op, "kept", "it does not have one input and one output of its type")
        return False

    apply_patterns(
        module.body.find(*kinds), dict.fromkeys(kinds, remove), context.rewriter, once=True
    )


def bypass(op: Operation, rewriter: Rewriter, reason: str) -> None:
    """Gives the users of `op` its first input. Only the order of their block keeps this linear."""
    source = op.operands[0]
    if _marks_a_boundary(op, source):
        attrs = {k: v for k, v in op.attrs.items() if k == tf.DEVICE or k.startswith("_")}
        identity = Builder.before(op).create(tf.IDENTITY, [source], (), attrs, op.name)
        identity.set_results([op.result])
        identity.controls = op.controls
        rewriter.erase(op, f"{reason}, and an Identity keeps its place", "rewritten", [identity])
    else:
        rewriter.replace_uses(op.result, source)
        rewriter.erase(op, reason)


def _marks_a_boundary(op: Operation, source: Value) -> bool:
    """Whether the users of `op` would lose a wait, a place, a type or a read without it."""
    defining_op, result = source.op, op.result
    if op.controls or source.type.is_ref or SHARDING in op.attrs:
        return True
    if source.type is not result.type and (
        result.type.shape is not None or any(tf.needs_exact_types(user) for user in result.users)
    ):
        return True
    if defining_op is None or defining_op.block is not op.block:
        in_region = op.parent is not None and op.parent.kind in device.REGION_OPS
        return in_region or bool(placement(op.attrs))
    # A control edge from a Switch, unlike one from its output's user, is live on both branches.
    return defining_op.kind.startswith(executor.PREFIX) or placement(
        defining_op.attrs
    ) != placement(op.attrs)
