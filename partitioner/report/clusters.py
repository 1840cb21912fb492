"""What each cluster holds, takes and gives."""

from collections import Counter

import msgspec

from partitioner.analysis.effects import EffectAnalysis
from partitioner.cost.boundary import Boundary
from partitioner.dialects import device, tf
from partitioner.explain.sites import cluster_name
from partitioner.ir import Block, Function, Module, Operation, Value
from partitioner.ir.attributes import symbols_in
from partitioner.ir.module import MODULE, function_of
from partitioner.ir.rewrite import census
from partitioner.ir.types import size_in_bytes
from partitioner.ops import traits
from partitioner.report.cost import Cost, Costs
from partitioner.report.fingerprint import Fingerprints
from partitioner.report.variable_names import VariableNames
from partitioner.report.variables import Accesses
from partitioner.topology.mesh import Coordinates, Core
from partitioner.topology.placement import Placement


class ReplicaReport(msgspec.Struct):
    cores: list[Coordinates]
    """The x, y, z and core number of each of its cores."""
    chips: list[Coordinates]
    host: int
    """The task that owns its first core, and runs its host ops."""


class Variables(msgspec.Struct):
    count: int
    names: list[str]


class Traffic(msgspec.Struct):
    """Of one replica. Handles do not count."""

    known: int
    """The bytes of the tensors whose shapes are known."""
    unknown_tensors: int


class ClusterReport(msgspec.Struct):
    name: str
    function: str
    replicas: int
    ops: int
    """How many ops it holds, at any depth and in the functions that it calls."""
    ops_by_kind: dict[str, int]
    inputs: int
    outputs: int
    bytes_in: Traffic
    bytes_out: Traffic
    variables_read: Variables
    variables_written: Variables
    host_round_trips: int
    """The places at which it sends to its host or waits for it. One in a loop counts once."""
    fingerprint: str | None
    """Changes only when its computation does. None if the pipeline leaves clusters unfinished."""
    placement: list[ReplicaReport]
    """Where each replica runs. Empty if the cluster has no topology."""
    cost: Cost | None = None
    """None only in an answer of release 0.1.0."""


def find_clusters(module: Module) -> list[Operation]:
    """Without those of inner modules, whose functions have names of their own."""
    found = module.body.find(device.CLUSTER, device.CLUSTER_FUNC)
    return [each for each in found if each.enclosing(MODULE) is module]


class _Contents:
    """The kinds, attributes and callees of the ops in a block and its regions."""

    def __init__(self, body: Block) -> None:
        self.kinds, self.attrs = census(body)
        self.callees = sorted({name for each in self.attrs for name in symbols_in(each)})


class Clusters:
    """Describes the clusters of one module. Lists are cut at `most` items, unless that is None."""

    def __init__(
        self, module: Module, most: int | None, with_fingerprints: bool, slice: str = ""
    ) -> None:
        self._most = most
        self._effects = EffectAnalysis(module)
        self._fingerprints = Fingerprints(module, self._effects) if with_fingerprints else None
        self._names = VariableNames(self._effects.aliases)
        self._costs = Costs(self._effects.aliases.functions, self._names, slice, most)
        self._contents: dict[Block, _Contents] = {}

    def describe(self, cluster: Operation) -> ClusterReport:
        boundary, placement = Boundary(cluster, self._effects.aliases.functions), Placement(cluster)
        body, inputs = boundary.body, boundary.operands
        callees = self._callees(body)
        parts = [self._contents_of(each) for each in (body, *[each.body for each in callees])]
        kinds: Counter[str] = Counter()
        for part in parts:
            kinds.update(part.kinds)
        accesses = self._accesses(cluster, boundary)
        # Host ops that are marked and not yet extracted will need a trip for each mark.
        marks = {a.string(tf.OUTSIDE_TAG) for p in parts for a in p.attrs if tf.OUTSIDE_TAG in a}
        fingerprint = None
        if self._fingerprints and body.last is not None:
            fingerprint = self._fingerprints.of(cluster, body, callees, placement.replicas)
        function = function_of(cluster)
        return ClusterReport(
            name=cluster_name(cluster),
            function=function.name if function else "",
            replicas=placement.replicas,
            ops=kinds.total(),
            ops_by_kind=dict(sorted(kinds.items(), key=lambda item: (-item[1], item[0]))),
            inputs=len(inputs),
            outputs=len(cluster.results),
            bytes_in=self._traffic(inputs),
            bytes_out=self._traffic(cluster.results),
            variables_read=self._variables(accesses.read, cluster),
            variables_written=self._variables(accesses.written, cluster),
            host_round_trips=sum(kinds[each] for each in traits.CALLS_HOST) + len(marks),
            fingerprint=fingerprint,
            placement=[_replica_report(cores) for cores in placement.cores()[: self._most]],
            cost=self._costs.of(boundary, accesses.written),
        )

    def bodies(self, cluster: Operation) -> list[Block]:
        """Its own, and those of the functions that it reaches."""
        body = Boundary(cluster, self._effects.aliases.functions).body
        return [body, *[each.body for each in self._callees(body)]]

    def variables(self, cluster: Operation) -> list[tuple[str, Value]]:
        """The name and the handle of each variable that it reads or writes."""
        accesses = self._accesses(cluster, Boundary(cluster, self._effects.aliases.functions))
        return [(self._names.of(each, cluster), each) for each in accesses.read | accesses.written]

    def _accesses(self, cluster: Operation, boundary: Boundary) -> Accesses:
        accesses = Accesses(self._effects)
        for given in boundary.inputs:
            accesses.add_input(given.outer, given.inner, boundary.body)
        accesses.add_outputs(cluster)
        return accesses

    def _contents_of(self, body: Block) -> _Contents:
        if body not in self._contents:
            self._contents[body] = _Contents(body)
        return self._contents[body]

    def _callees(self, body: Block) -> list[Function]:
        """All that the body reaches, each after those that it calls."""
        functions = self._effects.aliases.functions
        found: list[Function] = []
        seen: set[str] = set()
        stack: list[str | Function] = [*self._contents_of(body).callees]
        while stack:
            item = stack.pop()
            if isinstance(item, Function):
                found.append(item)
            elif item in functions and item not in seen:
                seen.add(item)
                stack += [functions[item], *self._contents_of(functions[item].body).callees]
        return found

    def _traffic(self, values: list[Value]) -> Traffic:
        traffic = Traffic(0, 0)
        for type, times in Counter([value.type for value in values]).items():
            size = size_in_bytes(type)
            if size is not None:
                traffic.known += size * times
            elif not type.is_resource:
                traffic.unknown_tensors += times
        return traffic

    def _variables(self, handles: dict[Value, None], cluster: Operation) -> Variables:
        names = sorted([self._names.of(each, cluster) for each in handles])
        return Variables(len(handles), names[: self._most])


def _replica_report(cores: list[Core]) -> ReplicaReport:
    places = [core.coordinates for core in cores]
    return ReplicaReport(places, list(dict.fromkeys(each[:-1] for each in places)), cores[0].task)
