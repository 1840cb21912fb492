from dataclasses import dataclass

from partitioner.ir import Module
from partitioner.ir.types import I64
from partitioner.ops.space_batch import (
    TO_BATCH,
    TO_SPACE,
)
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.editor import editing
from partitioner.rewrite.formula import Formula, Term


@dataclass(frozen=True)
class GeneralizeSpaceBatch(Pass):
    """Rewrites BatchToSpace as BatchToSpaceND, and SpaceToBatch as SpaceToBatchND."""

    name = "generalize-space-batch"

    def run(self, module: Module, context: Context) -> None:
        with editing(context) as editor:
            for op in module.body.find(TO_SPACE, TO_BATCH):
                editor.rewrite(op, _generalize, f"{op.kind}ND does the same")


def _generalize(formula: Formula, data: Term, margins: Term) -> list[Term]:
    op = formula.source
    block = formula.constant([op.attrs.integer("block_size")] * 2, I64, [2])
    return [formula.call(f"{op.kind}ND", [data, block, margins], op.result.type)]
