from collections import Counter
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects.entry_points import is_visible
from partitioner.ir import Module
from partitioner.ir.attributes import symbols_in
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.functions import FunctionEditor
from partitioner.rewrite.inliner import CALLS, Inliner


@dataclass(frozen=True)
class Inline(Pass):
    """Replaces `func.call`, LegacyCall and both kinds of PartitionedCall with the callee's ops.

    An inlined op is named `<call>/<op>`. It takes the call's cluster tag and
    `_xla_outside_compilation`, and the call's device if it has none. A private function goes when
    its last call does.

    A call stays, with a reason, if it or its callee is marked `_noinline`, if it has a sharding, if
    XLA compiles it as one program outside any cluster, or if either side is still a graph.

    Recursion and a missing callee are errors that show the chain of calls. A call tree that would
    add more than 500,000 ops is refused before it is copied.
    """

    name = "inline"
    anchors = CALLS

    def run(self, module: Module, context: Context) -> None:
        if not module.body.find(*CALLS):
            return
        graph = context.analysis(CallGraph, module)
        roots = [op for each in module.functions for op in each.body.find(*traits.CALLER)]
        inliner = Inliner(graph, roots, context.rewriter, opens_control_flow=False)
        # Callers come first, so that a function which is about to go is not inlined into.
        called = dict.fromkeys(inliner.callees_first[::-1])
        uses = Counter(
            name for each in graph.calls_in.values() for op, name in each if op.kind not in CALLS
        )
        for function in [*[each for each in module.functions if each not in called], *called]:
            if function in inliner.inlined and not is_visible(function) and not uses[function.name]:
                continue
            inliner.expand(function.body.find(*CALLS))
            uses.update(name for op in function.body.find(*CALLS) for name in symbols_in(op.attrs))
        FunctionEditor(module, context.rewriter).remove_dead(inliner.inlined)
