from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import GraphError
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.rewrite import map_attrs
from partitioner.ops.verifiers import verify_same_dtype
from partitioner.passes.base import Context, Pass
from partitioner.passes.clustering.dependencies import Dependencies, are_gathered
from partitioner.passes.clustering.replicate_cluster import input_markers, replicate_cluster
from partitioner.passes.clustering.tags import (
    MARKERS,
    check_device_types,
    collect,
    host_regions,
    replica_count,
    stray_marker,
)
from partitioner.rewrite.forwarder import Forwarder
from partitioner.rewrite.regions import wrap_in_region
from partitioner.rewrite.tags import untag


@dataclass(frozen=True)
class FormTpuClusters(Pass):
    """Moves the ops of a block that share a `_replication_info` into a `tf_device.cluster`.

    The cluster takes the attributes of the TPUReplicateMetadata op with the same tag. With more
    than one replica it goes into a `tf_device.replicate`, whose arguments and results replace the
    TPUReplicatedInput and TPUReplicatedOutput ops. Constants stay outside.

    A cluster stands where its last op stood, and the ops in between that depend on it move behind
    it. If the cluster needs one of those, that is an error, which shows the path.
    tf-executor-to-functional-conversion has done both for the control edges of a graph.

    As in TensorFlow, the ops beside a TPUReplicateMetadata op need both `_replication_info` and
    `_xla_compile_device_type` or neither, and all that have a device type need the same one. With
    `allow-host-compilation`, an op that has only a device type is left on the host.
    """

    name = "tf-tpu-cluster-formation"

    allow_host_compilation: bool = False

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            _form_in(function.body, module, context, self.allow_host_compilation)
            _remove_markers(function.body)


def _form_in(block: Block, module: Module, context: Context, allow_host_compilation: bool) -> None:
    metadata, clusters, constants = collect(block)
    if metadata:
        check_device_types(block, allow_host_compilation)
    formed = {name: members for name, members in clusters.items() if name in metadata}
    for region in host_regions(block, metadata):
        _form_in(region, module, context, allow_host_compilation)
    for op in metadata.values():
        op.erase()
    if not are_gathered(formed):
        dependencies = Dependencies(block, formed, EffectAnalysis(module))
        if cycles := dependencies.cycles():
            raise GraphError.of(cycles[:1])
        dependencies.gather(context.rewriter)
    block.number()
    forwarder = Forwarder()
    for name in sorted(formed, key=lambda name: formed[name][-1].order):
        _form(name, formed[name], metadata[name], forwarder)
    forwarder.finish()
    map_attrs(constants, lambda attrs: attrs.without(*attrs.keys() - {"value"}))


def _form(name: str, members: list[Operation], metadata: Operation, forwarder: Forwarder) -> None:
    replicas = replica_count(metadata)
    cluster = wrap_in_region(members, device.CLUSTER, metadata)
    cluster.name = f"{name}/cluster"
    cluster.attrs = metadata.attrs.without("num_replicas", "name")
    for inner in cluster.body.blocks():
        untag(inner.ops)
    forwarder.settle(cluster)
    replicate_cluster(cluster, replicas, input_markers(cluster), forwarder)


def _remove_markers(body: Block) -> None:
    """Removes the markers of single replicas, and those that no cluster has claimed."""
    markers = [op for op in body.find(*MARKERS[1:]) if not executor.is_graph(op.block)]
    forwarded: dict[Value, Value] = {}
    for op in markers:
        if len(op.operands) == len(op.results) == 1:
            verify_same_dtype(op)
            forwarded[op.result] = forwarded.get(op.operands[0], op.operands[0])
    tf.forward_values(forwarded)
    for op in markers[::-1]:
        user = next((user for result in op.results for user in result.users), None)
        if user is not None:
            raise stray_marker(op, user)
        op.erase()
