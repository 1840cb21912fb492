from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.ir import Module
from partitioner.ir.attributes import string_attr
from partitioner.passes.base import Context, Pass
from partitioner.topology.assignment import default_assignment
from partitioner.topology.placement import ASSIGNMENT, CLUSTER_KINDS, TOPOLOGY, Placement
from partitioner.topology.slices import topology_of_option


@dataclass(frozen=True)
class AssignTopology(Pass):
    """Gives each cluster that has no topology the one that the request's option `topology` names.

    A cluster with a topology and no `device_assignment` gets one. Replicas of one core follow the
    order of tasks and devices. A larger replica gets adjacent cores, beside those of the replica
    before it. What the graph states is kept, and what does not fit is left for `preflight` to
    report.
    """

    name = "assign-topology"
    preserves = (CallGraph,)
    request_options = ("topology",)

    def run(self, module: Module, context: Context) -> None:
        option = context.options.topology
        # A bad option is an error even for a graph with no cluster, so the pass has no anchors.
        given = string_attr(topology_of_option(option)) if option else ""
        for op in module.body.find(*CLUSTER_KINDS):
            if given and op.attrs.get(TOPOLOGY, "") == "":
                op.attrs = op.attrs.updated({TOPOLOGY: given})
            placement = Placement(op)
            topology = placement.topology
            if topology is None or topology.fault or op.attrs.get(ASSIGNMENT, ()) != ():
                continue
            replicas, cores = placement.replicas, placement.cores_per_replica
            if min(replicas, cores) >= 1 and replicas * cores <= len(topology.cores):
                assignment = default_assignment(topology, replicas, cores)
                op.attrs = op.attrs.updated({ASSIGNMENT: assignment})
