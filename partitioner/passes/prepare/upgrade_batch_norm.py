from dataclasses import dataclass

from partitioner.ir import Module
from partitioner.ir.types import tensor_type
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.batch_norm_rules import FORWARD, OLDER
from partitioner.passes.prepare.editor import editing
from partitioner.rewrite.formula import Formula, Term


@dataclass(frozen=True)
class UpgradeBatchNorm(Pass):
    """Rewrites FusedBatchNorm and FusedBatchNormV2 as FusedBatchNormV3."""

    name = "upgrade-batch-norm"

    def run(self, module: Module, context: Context) -> None:
        with editing(context) as editor:
            for op in module.body.find(*OLDER):
                editor.rewrite(op, _upgrade, f"{FORWARD} does the same")


def _upgrade(formula: Formula, *inputs: Term) -> list[Term]:
    op = formula.source
    types = [*[each.type for each in op.results], tensor_type(inputs[1].type.element)]
    attrs = op.attrs.without("_output_shapes")
    new = formula.emit(FORWARD, [each.value for each in inputs], types, attrs)
    return [Term(formula, result) for result in new.results]
