"""What the answer says about the graph that it holds."""

import msgspec

from partitioner.check.coverage import Coverage
from partitioner.dialects import device, tf
from partitioner.ir import Block, Module, Operation, SymbolTable
from partitioner.ir.module import function_of
from partitioner.ir.rewrite import inputs_of
from partitioner.passes.base import Action, Context
from partitioner.topology.mesh import Coordinates, Core
from partitioner.topology.placement import Placement


class ReplicaReport(msgspec.Struct):
    cores: list[Coordinates]
    """The x, y, z and core number of each of its cores."""
    chips: list[Coordinates]
    host: int
    """The task that owns its first core, and runs its host ops."""


class ClusterReport(msgspec.Struct):
    name: str
    function: str
    replicas: int
    ops: int
    """How many ops it holds, at any depth."""
    inputs: int
    outputs: int
    placement: list[ReplicaReport]
    """Where each replica runs. Empty if the cluster has no topology."""


class NodeReport(msgspec.Struct):
    node: str
    op: str
    reason: str


class Report(msgspec.Struct):
    pipeline: str
    clusters: list[ClusterReport]
    hoisted: list[NodeReport]
    sunk: list[NodeReport]
    kept: list[NodeReport]
    """Shapes and writes that could have been expected to move, and why they did not."""
    verified: bool
    """Whether the check ran, and showed that the passes it covers kept the graph's meaning."""
    check: Coverage


def build_report(module: Module, context: Context, coverage: Coverage) -> Report:
    def nodes(action: Action) -> list[NodeReport]:
        return [NodeReport(d.node, d.op, d.reason) for d in context.decisions if d.action == action]

    found = module.body.find(device.CLUSTER, device.CLUSTER_FUNC)
    symbols = SymbolTable(module)
    clusters = [_cluster_report(op, symbols) for op in found]
    return Report(
        context.options.pipeline,
        clusters,
        nodes("hoisted"),
        nodes("sunk"),
        nodes("kept"),
        coverage.is_verified,
        coverage,
    )


def _cluster_report(cluster: Operation, symbols: SymbolTable) -> ClusterReport:
    function, placement = function_of(cluster), Placement(cluster)
    is_outlined = cluster.kind == device.CLUSTER_FUNC
    holder = symbols.get(cluster.attrs.symbol("func")) if is_outlined else cluster
    return ClusterReport(
        name=cluster.attrs.string(tf.CLUSTER_TAG, cluster.name),
        function=function.name if function else "",
        replicas=placement.replicas,
        ops=_size(holder.body) if holder else 0,
        inputs=len(inputs_of(cluster)),
        outputs=len(cluster.results),
        placement=[_replica_report(cores) for cores in placement.cores()],
    )


def _size(block: Block) -> int:
    """Without terminators."""
    inner = sum(_size(region) for op in block.holders for region in op.regions)
    return len(block.ops[:-1]) + inner


def _replica_report(cores: list[Core]) -> ReplicaReport:
    places = [core.coordinates for core in cores]
    return ReplicaReport(places, list(dict.fromkeys(each[:-1] for each in places)), cores[0].task)
