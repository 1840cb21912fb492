from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device
from partitioner.dialects.entry_points import ENTRY_MARKS, is_marked_entry
from partitioner.ir import Function, Module, Operation
from partitioner.ir.attributes import rename_symbols
from partitioner.ir.module import function_of
from partitioner.ir.rewrite import clone_function, map_attrs
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.host.tags import on_host
from partitioner.passes.resources.decompose.collectives import drop_tokens, tokens_of
from partitioner.passes.resources.decompose.rewriter import ALL_RULES, decompose


@dataclass(frozen=True)
class DecomposeResourceOpsInCluster(Pass):
    """Rewrites the compound variable ops of clusters as reads, pure ops and writes.

    Only plain reads and writes can be lifted out of a cluster. So beyond the ops of
    `tf-device-decompose-resource-ops`, this covers every other dense ResourceApply op, every
    ResourceScatter op, ResourceGatherNd, ResourceStridedSliceAssign and RngSkip. Every collective
    loses its ordering tokens, which are handles that no compiled program can take.

    Functions that clusters reach are rewritten too. If the host can also run one, the clusters get
    a copy, and the host's updates stay atomic.

    An op stays, with a reason, if its types conflict or do not say enough, or if its random
    algorithm is not a constant.
    """

    name = "tf-device-decompose-resource-ops-in-cluster"

    def run(self, module: Module, context: Context) -> None:
        inside: list[Operation] = []
        holders: set[Function] = set()
        for function in module.functions:
            for op in function.body.find(*ALL_RULES, *traits.TAKES_ORDERING_TOKENS):
                if op.kind in traits.TAKES_ORDERING_TOKENS and not tokens_of(op):
                    continue
                if op.enclosing(device.CLUSTER):
                    inside.append(op)
                else:
                    holders.add(function)
        if holders and len(module.body.ops) > 1:
            for function in _device_functions(module, holders):
                inside += function.body.find(*ALL_RULES, *traits.TAKES_ORDERING_TOKENS)
        # On the host an update is one atomic step, which each replica takes.
        inside = [op for op in dict.fromkeys(inside) if not on_host(op)]
        drop_tokens(
            [op for op in inside if op.kind in traits.TAKES_ORDERING_TOKENS],
            context,
            in_cluster=True,
        )
        decompose([op for op in inside if op.kind in ALL_RULES], context, in_cluster=True)


def _device_functions(module: Module, holders: set[Function]) -> list[Function]:
    """The functions that only clusters run, after copying the shared ones that reach `holders`."""
    graph = CallGraph(module)
    functions = graph.functions
    calls = [call for each in graph.calls_in.values() for call in each if call[1] in functions]
    cluster_calls = [(op, name) for op, name in calls if _is_cluster_call(op)]
    reached = graph.callees_first([functions[name] for _, name in cluster_calls])
    if holders.isdisjoint(reached):
        return []
    on_host = _host_functions(graph, set(reached))
    affected = _with_callers(graph, holders)
    copies = {
        each.name: functions.add(clone_function(each, f"{each.name}_on_device"), each.next)
        for each in reached
        if each in on_host and each in affected
    }
    on_device = [each for each in reached if each not in on_host] + list(copies.values())
    if copies:
        for copy in copies.values():
            copy.attrs = copy.attrs.without(*ENTRY_MARKS)
        names = {name: copy.name for name, copy in copies.items()}
        callers = [op for op, _ in cluster_calls]
        callers += [op for each in on_device for op in each.body.walk()]
        map_attrs(dict.fromkeys(callers), lambda attrs: rename_symbols(attrs, names))
    return on_device


def _is_cluster_call(op: Operation) -> bool:
    return op.kind == device.CLUSTER_FUNC or op.enclosing(device.CLUSTER) is not None


def _host_functions(graph: CallGraph, reached: set[Function]) -> set[Operation]:
    """Entry points, whatever no cluster reaches, and all that these call outside clusters."""
    pending = [
        member for member in graph.calls_in if member not in reached or is_marked_entry(member)
    ]
    found = set(pending)
    while pending:
        for op, name in graph.calls_in[pending.pop()]:
            callee = graph.functions.get(name)
            if callee is not None and callee not in found and not _is_cluster_call(op):
                found.add(callee)
                pending.append(callee)
    return found


def _with_callers(graph: CallGraph, functions: set[Function]) -> set[Operation]:
    found: set[Operation] = set(functions)
    pending = list(found)
    while pending:
        for op in graph.callers.get(pending.pop().name, ()):
            caller = function_of(op)
            if caller is not None and caller not in found:
                found.add(caller)
                pending.append(caller)
    return found
