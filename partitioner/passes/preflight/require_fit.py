from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.analysis.transfers import tensor_name
from partitioner.cost.boundary import Boundary, is_for_tpu
from partitioner.cost.walk import Walk
from partitioner.cost.wording import in_bytes
from partitioner.diagnostics import Finding, GraphError, quote
from partitioner.dialects import device
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.ir import Module, SymbolTable, Value
from partitioner.ops.costs import Sizes
from partitioner.passes.base import Context, Pass
from partitioner.topology.slices import SLICES, slice_name

_MOST_NAMED = 3


@dataclass(frozen=True)
class RequireFit(Pass):
    """Refuses a cluster that certainly does not fit the memory of a core, and changes nothing.

    It runs only if the option `topology` names a slice. A program holds all its inputs when it
    starts and all its outputs when it ends, and some core of a replica has at least an even share
    of them. No other tensor counts, since XLA may fuse it away or compute it again.
    """

    name = "require-fit"
    anchors = (device.CLUSTER, device.CLUSTER_FUNC)
    preserves = (CallGraph, EffectAnalysis)
    request_options = ("topology",)

    def run(self, module: Module, context: Context) -> None:
        name = slice_name(context.options.topology)
        if not name:
            return
        functions, sizes = SymbolTable(module), Sizes(guesses=False)
        memory, errors = SLICES[name].core.memory, []
        for cluster in filter(is_for_tpu, module.body.find(*self.anchors)):
            boundary = Boundary(cluster, functions)
            # Only a cluster that may be refused is worth the walk that finds its dead inputs.
            if boundary.lower_bound(boundary.resident(sizes)) > memory:
                needed = Walk(functions, sizes, {}, []).summarize(boundary.body).needs
                resident = boundary.resident(sizes, needed)
                if boundary.lower_bound(resident) > memory:
                    errors.append(_too_large(boundary, resident, name))
        if errors:
            raise GraphError.of(errors)


def _too_large(boundary: Boundary, resident: dict[Value, int], slice: str) -> Finding:
    largest = sorted(resident, key=resident.__getitem__, reverse=True)[:_MOST_NAMED]
    largest = [each for each in largest if resident[each]]
    listed = ", ".join(f"{quote(tensor_name(v))} ({in_bytes(resident[v])})" for v in largest)
    side = "outputs" if boundary.body.defines(largest[0]) else "inputs and variables"
    message = (
        f"The cluster {quote(cluster_tag(boundary.cluster.attrs))} needs at least"
        f" {in_bytes(boundary.lower_bound(resident))} on a core for its {side}, and a core of"
        f" {slice} has {in_bytes(SLICES[slice].core.memory)}. The largest: {listed}."
    )
    fix = "Use a smaller batch or dtype, shard over more cores, or choose a chip with more memory."
    ops = [each.op for each in largest if each.op is not None]
    return Finding("does-not-fit", message, fix, ops or [boundary.cluster])
