from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph, is_device_call
from partitioner.dialects import device
from partitioner.ir import Function, Module, Operation
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.host.tags import on_host
from partitioner.passes.resources.decompose.collectives import drop_tokens, tokens_of
from partitioner.passes.resources.decompose.rules import ALL_RULES, decompose
from partitioner.rewrite.functions import FunctionEditor


@dataclass(frozen=True)
class DecomposeResourceOpsInCluster(Pass):
    """Rewrites the compound variable ops of clusters as reads, pure ops and writes.

    Only plain reads and writes can be lifted out of a cluster. So beyond the ops of
    `tf-device-decompose-resource-ops`, this covers every other dense ResourceApply op, every
    ResourceScatter op, ResourceGatherNd, ResourceStridedSliceAssign and RngSkip. A draw from a
    generator, such as StatefulUniform, becomes a stateless draw and an update of the state. Every
    collective loses its ordering tokens, which are handles that no compiled program can take.

    Functions that clusters reach are rewritten too. If the host can also run one, the clusters get
    a copy, and the host's updates stay atomic.

    An op stays, with a reason, if its types conflict or do not say enough, or if its random
    algorithm is not a constant.
    """

    name = "tf-device-decompose-resource-ops-in-cluster"
    anchors = (device.CLUSTER, device.CLUSTER_FUNC)

    def run(self, module: Module, context: Context) -> None:
        inside: list[Operation] = []
        parents: set[Function] = set()
        for function in module.functions:
            for op in function.body.find(*ALL_RULES, *traits.TAKES_ORDERING_TOKENS):
                if op.kind in traits.TAKES_ORDERING_TOKENS and not tokens_of(op):
                    continue
                if op.enclosing(device.CLUSTER):
                    inside.append(op)
                else:
                    parents.add(function)
        if parents and len(module.body.ops) > 1:
            for function in _device_functions(module, parents, context):
                inside += function.body.find(*ALL_RULES, *traits.TAKES_ORDERING_TOKENS)
        # On the host an update is one atomic step, which each replica takes.
        inside = [op for op in dict.fromkeys(inside) if not on_host(op)]
        drop_tokens(
            [op for op in inside if op.kind in traits.TAKES_ORDERING_TOKENS],
            context,
            in_cluster=True,
        )
        decompose([op for op in inside if op.kind in ALL_RULES], context, in_cluster=True)


def _device_functions(module: Module, parents: set[Function], context: Context) -> list[Function]:
    """The functions that only clusters run, after copying the shared ones that reach `parents`."""
    graph, editor = context.analysis(CallGraph, module), FunctionEditor(module, context.rewriter)
    reached = graph.callees_first(graph.named_by(is_device_call))
    if parents.isdisjoint(reached):
        return []
    shared, affected = graph.host_functions(), graph.reaching(parents)
    copies = {
        each.name: editor.copy(each, "_on_device", each.next)
        for each in reached
        if each in shared and each in affected
    }
    on_device = [each for each in reached if each not in shared] + list(copies.values())
    callers = [op for name in copies for op in graph.callers[name] if is_device_call(op)]
    callers += [op for each in on_device for op in each.body.walk()] if copies else []
    editor.redirect(callers, {name: copy.name for name, copy in copies.items()})
    return on_device
