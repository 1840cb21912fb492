"""Which host serves a cluster's cores."""

from partitioner.diagnostics import GraphError
from partitioner.dialects import device, executor
from partitioner.dialects.device_names import DeviceName, host_alias, listed_devices
from partitioner.dialects.sharding import CORES, MOST_CORES
from partitioner.ir import Module, Operation
from partitioner.rewrite.regions import wrap_each
from partitioner.rewrite.rewriter import Rewriter
from partitioner.topology.placement import Placement, tpu_hosts


def host_devices(cluster: Operation, module: Module) -> list[str]:
    """The host of each core of a replica, named as exactly as the module allows."""
    placement = Placement(cluster)
    cores = placement.cores_per_replica
    if not 1 <= cores <= MOST_CORES:
        message = f"The cluster of {cluster.label} has {cores} cores for each replica."
        raise GraphError("core-count", message, f"Set `{CORES}` from 1 to {MOST_CORES}.", cluster)
    if cluster.enclosing(device.REPLICATE):
        return [host_alias(core) for core in range(cores)]
    assigned = placement.cores()
    tasks = [core.task for core in assigned[0]] if assigned else [0] * cores
    known = [tpus[0] for tpus in tpu_hosts(module)] or listed_devices(module, "CPU")[:1]
    names = [known[task] if task < len(known) else DeviceName(task=task or None) for task in tasks]
    return [name.host for name in names]


def core_ordinals(cluster: Operation, module: Module) -> list[int]:
    """The number on its host of each core of the first replica, as far as the module tells it."""
    placement, hosts = Placement(cluster), tpu_hosts(module)
    cores = placement.cores()
    if not cores:
        return list(range(placement.cores_per_replica))
    if not hosts or any(placement.findings(hosts)):
        return [core.device for core in cores[0]]
    return [hosts[core.task][core.device].number or 0 for core in cores[0]]


def make_room(cluster: Operation, rewriter: Rewriter) -> None:
    """Gives a cluster that is a node of a graph an island, so that launches share its edges."""
    if executor.is_graph(cluster.block):
        wrap_each([cluster], executor.ISLAND, rewriter)
