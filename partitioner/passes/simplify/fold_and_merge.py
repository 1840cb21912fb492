from dataclasses import dataclass

from partitioner.inference.solver import infer_shapes
from partitioner.ir import Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.simplify.named import named_ops
from partitioner.passes.simplify.padding import padded_values
from partitioner.passes.simplify.simplifier import Simplifier

_MOST_ROUNDS = 3
"""Each round infers shapes again, so their number must not grow with the graph."""


@dataclass(frozen=True)
class FoldAndMerge(Pass):
    """Folds small constants, merges equal pure ops, and bypasses ops that change nothing.

    It also keeps only the taken branch of a constant condition, and removes asserts that hold.
    No floating-point result changes, and every control edge is kept. The ops that become unused
    are left to `remove-dead-values`. [Simplifying](simplify.md) lists the rewrites.
    """

    name = "fold-and-merge"

    def run(self, module: Module, context: Context) -> None:
        for _ in range(_MOST_ROUNDS):
            inference = infer_shapes(module, outcomes=context.outcomes)
            simplifier = Simplifier(inference, padded_values(module), context.rewriter)
            for function in module.functions:
                simplifier.named = named_ops(function)
                simplifier.visit(function.body)
                function.result_types = [each.type for each in function.body.terminator.operands]
            context.rewriter.commit()
            if not simplifier.knows_more:
                break
