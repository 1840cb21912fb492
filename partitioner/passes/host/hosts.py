"""Which host serves a cluster's cores."""

from partitioner.diagnostics import GraphError
from partitioner.dialects import device, executor
from partitioner.dialects.device_names import DeviceName, parse_device
from partitioner.dialects.sharding import MOST_CORES
from partitioner.ir import Attrs, Module, Operation
from partitioner.passes.islands.nodes import make_explicit
from partitioner.topology.placement import CORES, Placement, tpu_hosts


def host_devices(cluster: Operation, module: Module) -> list[str]:
    """The host of each core of a replica, named as exactly as the module allows."""
    placement = Placement(cluster)
    cores = placement.cores_per_replica
    if not 1 <= cores <= MOST_CORES:
        message = f"The cluster of {cluster.label} has {cores} cores for each replica."
        raise GraphError("core-count", message, f"Set `{CORES}` from 1 to {MOST_CORES}.", cluster)
    if cluster.enclosing(device.REPLICATE):
        return [f"TPU_REPLICATED_HOST_{core}" for core in range(cores)]
    assigned = placement.cores()
    tasks = [core.task for core in assigned[0]] if assigned else [0] * cores
    known = [tpus[0] for tpus in tpu_hosts(module)] or _first_cpu(module)
    names = [known[task] if task < len(known) else DeviceName(task=task or None) for task in tasks]
    return [str(name._replace(type="CPU", number=0)) for name in names]


def _first_cpu(module: Module) -> list[DeviceName]:
    listed = module.attrs.get("tf.devices")
    texts = listed if isinstance(listed, tuple | Attrs) else ()
    names = [parse_device(text) for text in texts if isinstance(text, str)]
    return [name for name in names if name and name.type == "CPU"][:1]


def make_room(cluster: Operation) -> None:
    """Gives a cluster that is a node of a graph an island, so that launches share its edges."""
    if executor.is_graph(cluster.block):
        make_explicit([cluster])
