"""Removes ops that give their input back."""

from dataclasses import dataclass

from partitioner.ir import Module
from partitioner.ir.types import types_agree
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.editor import editing


@dataclass(frozen=True)
class RemoveStopGradient(Pass):
    """Removes StopGradient, which matters only while gradients are being built.

    One that has control inputs, or whose input is in another cluster, on another device or of a
    less exact type, becomes an Identity. Do not differentiate the graph afterwards.
    """

    name = "remove-stop-gradient"

    def run(self, module: Module, context: Context) -> None:
        _remove(module, context, "tf.StopGradient", "it gives its input back")


@dataclass(frozen=True)
class RemoveCheckNumerics(Pass):
    """Removes CheckNumerics, so that NaN and infinity no longer stop a step.

    This changes what the graph does, so no pipeline has it. Where `remove-stop-gradient` would
    leave an Identity, so does this pass.
    """

    name = "remove-check-numerics"

    def run(self, module: Module, context: Context) -> None:
        for kind in ("tf.CheckNumerics", "tf.CheckNumericsV2"):
            _remove(module, context, kind, "the pipeline asks for no numeric checks")


def _remove(module: Module, context: Context, kind: str, reason: str) -> None:
    with editing(context) as editor:
        for op in module.body.find(kind):
            is_unary = len(op.operands) == len(op.results) == 1 and not op.regions
            if is_unary and types_agree(op.operands[0].type, op.result.type):
                editor.bypass(op, reason)
            else:
                context.decide(op, "kept", "it does not have one input and one output of its type")
