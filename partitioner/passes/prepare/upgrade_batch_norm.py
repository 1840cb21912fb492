from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Module
from partitioner.ir.types import tensor_type
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.batch_norm_rules import FORWARD, OLDER
from partitioner.rewrite.expand import expansion
from partitioner.rewrite.formula import Formula, Term
from partitioner.rewrite.patterns import apply_patterns


@dataclass(frozen=True)
class UpgradeBatchNorm(Pass):
    """Rewrites FusedBatchNorm and FusedBatchNormV2 as FusedBatchNormV3."""

    name = "upgrade-batch-norm"
    anchors = OLDER
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        patterns = dict.fromkeys(OLDER, expansion(_upgrade, f"{FORWARD} does the same"))
        apply_patterns(module.body.find(*patterns), patterns, context.rewriter, once=True)


def _upgrade(formula: Formula, *inputs: Term) -> list[Term]:
    op = formula.source
    types = [*[each.type for each in op.results], tensor_type(inputs[1].type.element)]
    attrs = op.attrs.without("_output_shapes")
    new = formula.emit(FORWARD, [each.value for each in inputs], types, attrs)
    return [Term(formula, result) for result in new.results]
