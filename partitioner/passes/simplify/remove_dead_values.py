from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.ir import Module
from partitioner.ops import Effect, effect_of, traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.simplify.liveness import Liveness
from partitioner.passes.simplify.named import named_ops


@dataclass(frozen=True)
class RemoveDeadValues(Pass):
    """Removes all that no result and no effect of a function depends on.

    Beyond the ops that `remove-dead-ops` finds, that is the nodes of a graph, the results of an
    IfRegion or a CaseRegion, and the variables of a WhileRegion that only feed themselves. Writes,
    unknown effects, collectives, random ops, checks, markers and clusters stay, and so does a node
    that a live one waits for.
    """

    name = "remove-dead-values"

    def run(self, module: Module, context: Context) -> None:
        effects = context.analysis(EffectAnalysis, module)
        must_run = module.body.possible_kinds() & traits.MUST_RUN
        has_checks = any(effect_of(kind) is Effect.PURE for kind in must_run)
        # The effects of a call are read from its callee, so nothing changes until all are marked.
        marked = [
            (each, Liveness(each, named_ops(each), effects, has_checks))
            for each in module.functions
        ]
        for function, liveness in marked:
            liveness.sweep(function.body, context.rewriter)
