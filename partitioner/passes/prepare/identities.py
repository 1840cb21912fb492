"""Removes ops that give their input back."""

from partitioner.ir import Module
from partitioner.ir.types import types_agree
from partitioner.passes.base import Context
from partitioner.passes.prepare.editor import editing


def remove_identities(module: Module, context: Context, kind: str, reason: str) -> None:
    with editing(context) as editor:
        for op in module.body.find(kind):
            is_unary = len(op.operands) == len(op.results) == 1 and not op.regions
            if is_unary and types_agree(op.operands[0].type, op.result.type):
                editor.bypass(op, reason)
            else:
                context.decide(op, "kept", "it does not have one input and one output of its type")
