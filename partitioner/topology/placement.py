"""What a cluster asks of the TPU system, whether it can have that, and where its replicas run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from partitioner.diagnostics import Finding, count, quote
from partitioner.dialects import device, tf
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.dialects.device_names import DeviceName, listed_devices
from partitioner.dialects.sharding import CORES
from partitioner.ir import Module, Operation
from partitioner.ir.attributes import as_integer
from partitioner.topology.mesh import (
    RANK,
    Coordinates,
    Core,
    Topology,
    decode_topology,
    split_coordinates,
)

TOPOLOGY = "topology"
ASSIGNMENT = "device_assignment"

CLUSTER_KINDS = (tf.METADATA, device.CLUSTER, device.CLUSTER_FUNC)
"""The ops that carry these attributes."""

Hosts = Sequence[Sequence[DeviceName]]


def tpu_hosts(module: Module) -> Hosts:
    """The TPUs of the module's `tf.devices`: `hosts[core.task][core.device]` names a `Core`."""
    hosts: dict[tuple[str, int, int], list[DeviceName]] = {}
    for name in listed_devices(module, "TPU"):
        hosts.setdefault((name.job or "", name.replica or 0, name.task or 0), []).append(name)
    return [sorted(hosts[key], key=lambda name: name.number or 0) for key in sorted(hosts)]


@dataclass(frozen=True)
class Placement:
    """A view of an op of `CLUSTER_KINDS`."""

    op: Operation

    @property
    def replicas(self) -> int:
        if self.op.kind == tf.METADATA:
            return self.op.attrs.integer("num_replicas")
        replicate = self.op.enclosing(device.REPLICATE)
        return device.Replicate(replicate).n if replicate else 1

    @property
    def cores_per_replica(self) -> int:
        return self.op.attrs.integer(CORES, 1)

    @property
    def topology(self) -> Topology | None:
        return decode_topology(self.op.attrs.data(TOPOLOGY))

    @property
    def _name(self) -> str:
        tag = cluster_tag(self.op.attrs)
        name = tag or self.op.origin
        return f"cluster {quote(name)}" if name else "unnamed cluster"

    def cores(self) -> list[list[Core]]:
        """Each replica's cores. Empty without a topology and an assignment that are sound."""
        topology, step = self.topology, self.cores_per_replica
        if topology is None or any(self.findings()):
            return []
        cores = [topology.cores[each] for each in self._assigned()]
        return [cores[start : start + step] for start in range(0, len(cores), step)]

    def findings(self, hosts: Hosts = ()) -> Iterator[Finding]:
        """Errors and warnings, one for each cause. `hosts` is what `tpu_hosts` gives."""
        topology = self.topology
        if self.cores_per_replica < 1:
            problem = f"has {self.cores_per_replica} cores for each replica"
            yield self._error("core-count", problem, f"Set `{CORES}` to 1 or more.")
        elif topology is None:
            yield from self._without_topology(hosts)
        elif topology.fault:
            message = f"The topology of the {self._name} {topology.fault}."
            fix = "Use what Topology.serialized() returns, or leave it empty and name a slice."
            yield Finding("invalid-topology", message, fix, [self.op])
        else:
            yield from self._against_devices(topology, hosts)
            shortage = list(self._shortage(len(topology.cores), f"its {topology} topology has"))
            yield from shortage or self._against_mesh(topology)

    def _error(self, code: str, problem: str, fix: str) -> Finding:
        return Finding(code, f"The {self._name} {problem}.", fix, [self.op])

    def _product(self) -> str:
        return f"{count(self.replicas, 'replica')} × {count(self.cores_per_replica, 'core')}"

    def _assigned(self) -> list[Coordinates]:
        numbers = [as_integer(each) for each in self.op.attrs.array(ASSIGNMENT)]
        return split_coordinates([-1 if each is None else each for each in numbers])

    def _shortage(self, available: int, owner: str) -> Iterator[Finding]:
        needed = self.replicas * self.cores_per_replica
        if needed > available:
            problem = f"needs {self._product()} = {count(needed, 'core')}, and {owner} {available}"
            fix = "Use fewer replicas or cores, or a larger slice."
            yield self._error("too-few-cores", problem, fix)

    def _without_topology(self, hosts: Hosts) -> Iterator[Finding]:
        attrs = self.op.attrs
        if attrs.get(TOPOLOGY, "") != "":
            message = (
                f"The `topology` of the {self._name} is no TopologyProto. It is kept as it is."
            )
            fix = "Leave it empty, and name a slice with the option `topology`."
            yield Finding("unreadable-topology", message, fix, [self.op], "warning")
        elif attrs.array(ASSIGNMENT) or self.cores_per_replica > 1:
            need = f"a `{ASSIGNMENT}`" if attrs.array(ASSIGNMENT) else self._product()
            message = f"The {self._name} has {need}, which cannot run without a topology."
            fix = "Name a slice with the option `topology`."
            yield Finding("missing-topology", message, fix, [self.op], "warning")
        if hosts:
            yield from self._shortage(sum(map(len, hosts)), "the module's `tf.devices` lists")

    def _against_devices(self, topology: Topology, hosts: Hosts) -> Iterator[Finding]:
        # A module that was dumped on a machine with no TPU says nothing of the target.
        sizes = sorted({len(each) for each in hosts})
        if hosts and (len(hosts), sizes) != (topology.tasks, [topology.devices_per_task]):
            problem = (
                f"has a topology of {count(topology.tasks, 'host')} ×"
                f" {count(topology.devices_per_task, 'core')}, and the module's `tf.devices` lists"
                f" {count(len(hosts), 'host')} × {' or '.join(map(str, sizes))}"
            )
            fix = "Use the topology of the system that these devices belong to."
            yield self._error("topology-mismatch", problem, fix)

    def _against_mesh(self, topology: Topology) -> Iterator[Finding]:
        found = len(self.op.attrs.array(ASSIGNMENT))
        wanted = self.replicas * self.cores_per_replica * RANK
        fix = f"Give each core of each replica its own x, y, z and core, or omit `{ASSIGNMENT}`."
        if found != wanted:
            problem = (
                f"has a `{ASSIGNMENT}` of {count(found, 'number')},"
                f" not {self._product()} × {RANK} = {wanted}"
            )
            yield self._error("assignment-length", problem, fix)
            return
        users: dict[Coordinates, list[int]] = {}
        for index, each in enumerate(self._assigned()):
            users.setdefault(each, []).append(index)
        outside = [each for each in users if each not in topology.cores]
        if outside:
            at = outside[0]
            where = "a gap in" if topology.contains(at) else "outside"
            problem = f"puts {self._user(users[at][0])} at {at}, {where} its {topology} mesh"
            yield self._error("assignment-outside-mesh", problem + _others(outside), fix)
        shared = [each for each, some in users.items() if len(some) > 1]
        if shared:
            first, second = map(self._user, users[shared[0]][:2])
            problem = f"puts both {first} and {second} at {shared[0]}"
            yield self._error("assignment-duplicate", problem + _others(shared), fix)

    def _user(self, index: int) -> str:
        replica, core = divmod(index, self.cores_per_replica)
        return f"core {core} of replica {replica}"


def _others(places: Sequence[Coordinates]) -> str:
    return f" (and likewise at {count(len(places) - 1, 'more place')})" if places[1:] else ""
