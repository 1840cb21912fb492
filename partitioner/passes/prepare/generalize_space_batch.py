from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Module
from partitioner.ir.types import I64
from partitioner.ops.space_batch import (
    TO_BATCH,
    TO_SPACE,
)
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.expand import expansion
from partitioner.rewrite.formula import Formula, Term
from partitioner.rewrite.patterns import apply_patterns


@dataclass(frozen=True)
class GeneralizeSpaceBatch(Pass):
    """Rewrites BatchToSpace as BatchToSpaceND, and SpaceToBatch as SpaceToBatchND."""

    name = "generalize-space-batch"
    anchors = (TO_SPACE, TO_BATCH)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        patterns = {
            kind: expansion(_generalize, f"{kind}ND does the same") for kind in self.anchors
        }
        apply_patterns(module.body.find(*patterns), patterns, context.rewriter, once=True)


def _generalize(formula: Formula, data: Term, margins: Term) -> list[Term]:
    op = formula.source
    block = formula.constant([op.attrs.integer("block_size")] * 2, I64, [2])
    return [formula.call(f"{op.kind}ND", [data, block, margins], op.result.type)]
