"""The TPU system's devices, and which of them compile and run a cluster."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.diagnostics import GraphError, UsageError, count, quote
from partitioner.dialects.device_names import (
    DEVICES,
    DeviceName,
    core_alias,
    host_alias,
    listed_names,
    parse_device,
)
from partitioner.ir import Module, Operation
from partitioner.options import Options
from partitioner.passes.base import Context
from partitioner.topology.mesh import Coordinates, Topology, decode_topology
from partitioner.topology.placement import Hosts, Placement, tpu_hosts
from partitioner.topology.slices import topology_of_option

_KEPT = " It is kept as it is."
_NAME_A_SLICE = "Name the slice with the option `topology`, such as v3-8."


@dataclass(frozen=True)
class Assignment:
    compiler: str
    """The CPU of the first host."""
    cores: Sequence[Sequence[DeviceName]]
    """`cores[replica][core]`."""
    ids: Sequence[Sequence[int]] = ()
    """XLA's numbers for the same cores. Without a topology XLA chooses them."""

    def device(self, core: int) -> str:
        """Where a launch for this core of a replica goes."""
        return core_alias(core) if len(self.cores) > 1 else str(self.cores[0][core])

    def aliases(self) -> dict[str, tuple[str, ...]]:
        """The `devices` of a replicate."""
        found = {}
        for core, names in enumerate(zip(*self.cores, strict=True)):
            found[core_alias(core)] = tuple(map(str, names))
            found[host_alias(core)] = tuple(name.host for name in names)
        return found


def list_tpus(module: Module, clusters: Sequence[Operation], options: Options) -> None:
    """Puts into `tf.devices` the TPUs of the option, or those of a topology if it lists none."""
    if options.devices:
        _list_devices(module, _of_option(options.devices))
    elif not tpu_hosts(module):
        named = [decode_topology(topology_of_option(options.topology))] if options.topology else []
        topologies = [*[Placement(op).topology for op in clusters], *named]
        if topology := next((each for each in topologies if each and not each.fault), None):
            _list_devices(module, _of_topology(topology))


def find_hosts(module: Module, clusters: Sequence[Operation], context: Context) -> Hosts:
    """The TPUs of one system, host by host."""
    list_tpus(module, clusters, context.options)
    hosts = tpu_hosts(module)
    if not hosts:
        raise GraphError(
            "no-tpu-devices",
            f"Nothing says which TPUs run {clusters[0].label}.",
            "Pass the option `topology` (a slice such as v3-8) or `devices` (names separated by"
            f" commas), or list the TPUs in the module's `{DEVICES}`.",
            clusters[0],
        )
    listed = collections.Counter(map(parse_device, listed_names(module)))
    for host in hosts:
        if (system := host[0]._replace(type="TPU_SYSTEM", number=0)) not in listed:
            message = f"The module's `{DEVICES}` lists TPUs without their {quote(str(system))}."
            fix = "Add it, or name the TPUs with the option `devices`."
            raise GraphError("no-tpu-devices", message, fix, clusters[0])
    topology = Placement(clusters[0]).topology
    repeated = [[name for name in host for _ in range(listed[name])] for host in hosts]
    if topology and len(hosts[0]) < len(repeated[0]) == topology.devices_per_task:
        # TensorFlow counts entries, not devices. In a pipeline, preflight refuses this.
        message = f"The module's `{DEVICES}` repeats a TPU, which several cores will share."
        context.warn("repeated-tpu-device", message, "List each core once.", clusters[0])
        hosts = repeated
    if len({host[0][:2] for host in hosts}) > 1 or len(set(map(len, hosts))) > 1:
        message = "The TPUs belong to several jobs, or their hosts have unequal numbers of them."
        fix = "List the devices of one TPU system, with the option `devices`."
        raise GraphError("mixed-tpu-devices", message, fix, clusters[0])
    return hosts


def assign(cluster: Operation, hosts: Hosts) -> Assignment:
    placement = Placement(cluster)
    # What may be left open while partitioning must be settled now, so warnings are errors.
    if findings := list(placement.findings(hosts)):
        for finding in findings:
            finding.diagnostic.severity = "error"
            finding.diagnostic.message = finding.diagnostic.message.removesuffix(_KEPT)
        raise GraphError.of(findings)
    compiler, topology = hosts[0][0].host, placement.topology
    if topology is not None:
        replicas = placement.cores()
        names = [[hosts[core.task][core.device] for core in cores] for cores in replicas]
        ids = [[_xla_id(core.coordinates, topology) for core in cores] for cores in replicas]
        return Assignment(compiler, names, ids)
    tpus = [name for host in hosts for name in host]
    if placement.replicas not in (1, len(tpus)):
        message = (
            f"{cluster.label} has {count(placement.replicas, 'replica')} for {len(tpus)} TPUs."
            " Without a topology, a cluster runs on one of them or on all."
        )
        raise GraphError("missing-topology", message, _NAME_A_SLICE, cluster)
    return Assignment(compiler, [[name] for name in tpus[: placement.replicas]])


def _xla_id(at: Coordinates, topology: Topology) -> int:
    (x, y, z, core), (width, depth, _, per_chip) = at, topology.shape
    return ((z * depth + y) * width + x) * per_chip + core


def _of_option(text: str) -> list[DeviceName]:
    names = []
    for part in filter(None, map(str.strip, text.split(","))):
        name = parse_device(part)
        if name is None or name.type is None or name.number is None:
            message = f"{quote(part)} in the option `devices` does not name one device."
            fix = "Separate names such as /job:worker/task:0/device:TPU:0 by commas."
            raise UsageError("bad-option", message, fix)
        job, replica, task = name.job or "localhost", name.replica or 0, name.task or 0
        names.append(DeviceName(job, replica, task, name.type, name.number))
    if not any(name.type == "TPU" for name in names):
        fix = "List each core, as in /job:worker/task:0/device:TPU:0."
        raise UsageError("bad-option", "The option `devices` names no TPU.", fix)
    return names


def _of_topology(topology: Topology) -> list[DeviceName]:
    """Named as TensorFlow names a TPU VM's own devices, and a pod's workers."""
    job = "localhost" if topology.tasks == 1 else "worker"
    tasks, numbers = range(topology.tasks), range(topology.devices_per_task)
    return [DeviceName(job, 0, task, "TPU", number) for task in tasks for number in numbers]


def _list_devices(module: Module, names: Sequence[DeviceName]) -> None:
    """Replaces the module's TPUs, and gives each of their hosts its CPU and TPU_SYSTEM."""
    texts = [each for each in listed_names(module) if "device:TPU" not in each]
    for name in names:
        if name.type == "TPU":
            texts += [name.host, str(name._replace(type="TPU_SYSTEM", number=0))]
        texts.append(str(name))
    module.attrs = module.attrs.updated({DEVICES: tuple(dict.fromkeys(texts))})
