from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import GraphError, count, quote
from partitioner.dialects import device, executor, tf
from partitioner.ir import Attrs, Block, Module, Operation, Value
from partitioner.ir.rewrite import map_attrs
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass
from partitioner.passes.clustering.cleanup_attributes import untag
from partitioner.passes.clustering.dependencies import Dependencies
from partitioner.passes.clustering.replicate_cluster import input_markers, replicate_cluster
from partitioner.passes.regions import wrap_in_region

MOST_REPLICAS = 1 << 16
_MARKERS = (tf.METADATA, tf.REPLICATED_INPUT, tf.REPLICATED_OUTPUT)


@dataclass(frozen=True)
class FormTpuClusters(Pass):
    """Moves the ops of a block that share a `_replication_info` into a `tf_device.cluster`.

    The cluster takes the attributes of the TPUReplicateMetadata op with the same tag. With more
    than one replica it goes into a `tf_device.replicate`, whose arguments and results replace the
    TPUReplicatedInput and TPUReplicatedOutput ops. Constants stay outside.

    A cluster stands where its last op stood, and the ops in between that depend on it move behind
    it. If the cluster needs one of those, that is an error, which shows the path.
    """

    name = "tf-tpu-cluster-formation"

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            _form_in(function.body, module, context)
            _remove_markers(function.body)
        context.graph_edges.clear()


def _form_in(block: Block, module: Module, context: Context) -> None:
    metadata, clusters, constants = _collect(block)
    formed = [members for name, members in clusters.items() if name in metadata]
    if formed and executor.is_graph(block):
        fix = "Run tf-executor-to-functional-conversion first, as the pipeline `formation` does."
        raise invalid(formed[0][0], "is still a node of a graph", fix, "pass-order")
    for op in block.ops:
        if op.regions and op.attrs.get(tf.CLUSTER_TAG) not in metadata:
            for region in op.regions:
                _form_in(region, module, context)
    for op in metadata.values():
        op.erase()
    if formed:
        edges = context.graph_edges.get(block)
        dependencies = Dependencies(block, formed, edges, EffectAnalysis(module))
        for members in sorted(formed, key=lambda members: members[-1].order):
            name = members[0].attrs.string(tf.CLUSTER_TAG)
            _form(name, members, metadata[name], dependencies, context)
    map_attrs(constants, lambda attrs: attrs.without(*attrs.keys() - {"value"}))


def _collect(
    block: Block,
) -> tuple[dict[object, Operation], dict[str, list[Operation]], list[Operation]]:
    """The metadata and the members of each cluster, and the tagged constants."""
    metadata: dict[object, Operation] = {}
    clusters: dict[str, list[Operation]] = {}
    constants = []
    groups: dict[Attrs, list[Operation] | None] = {}
    special = {tf.CONST, device.CLUSTER, *_MARKERS}
    for op in block.ops:
        try:
            members = groups[op.attrs]
        except KeyError:
            name = _cluster_name(op)
            members = groups[op.attrs] = clusters.setdefault(name, []) if name else None
        if op.kind not in special:
            if members is not None:
                members.append(op)
        elif op.kind == tf.CONST:
            if members is not None:
                constants.append(op)
        elif op.kind == tf.METADATA:
            name = op.attrs.string(tf.CLUSTER_TAG)
            if not name:
                fix = "Give it the `_tpu_replicate` of its cluster's ops."
                raise invalid(op, f"has no `{tf.CLUSTER_TAG}`", fix, "invalid-tag")
            if name in metadata:
                message = f"The cluster {quote(name)} has two TPUReplicateMetadata ops."
                fix = "Keep one, or give each cluster a tag of its own."
                raise GraphError("duplicate-metadata", message, fix, op, metadata[name])
            metadata[name] = op
    return metadata, {name: members for name, members in clusters.items() if members}, constants


def _cluster_name(op: Operation) -> str:
    """The TPU cluster that the op asks for, or ""."""
    attrs = op.attrs
    device_type = attrs.get(tf.DEVICE_TYPE_TAG, "TPU")
    if device_type not in ("", "CPU", "GPU", "TPU"):
        problem = f"has an unknown `{tf.DEVICE_TYPE_TAG}`"
        raise invalid(op, problem, "Use TPU, GPU or CPU.", "invalid-tag")
    if tf.CLUSTER_TAG in attrs and not attrs.string(tf.CLUSTER_TAG):
        problem = "has a cluster tag that is empty or not a string"
        raise invalid(op, problem, "Name its cluster, or remove the tag.", "invalid-tag")
    return attrs.string(tf.CLUSTER_TAG) if device_type == "TPU" else ""


def _form(
    name: str,
    members: list[Operation],
    metadata: Operation,
    dependencies: Dependencies,
    context: Context,
) -> None:
    replicas = metadata.attrs.integer("num_replicas")
    if not 1 <= replicas <= MOST_REPLICAS:
        fix = f"Set `num_replicas` to a whole number from 1 to {MOST_REPLICAS:,}."
        raise invalid(metadata, "has no valid `num_replicas`", fix, "replica-count")
    block = members[0].block
    block.number()
    members.sort(key=lambda op: op.order)  # Some may have moved behind an earlier cluster.
    followers = dependencies.followers(name, members)
    anchor = members[-1].next
    cluster = wrap_in_region(members, device.CLUSTER, metadata)
    cluster.name = f"{name}/cluster"
    cluster.attrs = metadata.attrs.without("num_replicas", "name")
    untag(cluster.body.walk())
    block.extend(followers, anchor)
    for op in followers:
        context.decide(op, "moved", f"it depends on the cluster {quote(name)}, so it goes behind")
    holder = replicate_cluster(cluster, replicas, input_markers(cluster))
    dependencies.merge(members, holder)


def _remove_markers(body: Block) -> None:
    """Removes the markers of single replicas, and those that no cluster has claimed."""
    markers = [op for op in body.find(*_MARKERS[1:]) if not executor.is_graph(op.block)]
    forwarded: dict[Value, Value] = {}
    for op in markers:
        if len(op.operands) == len(op.results) == 1:
            forwarded[op.result] = forwarded.get(op.operands[0], op.operands[0])
    tf.forward_values(forwarded)
    for op in markers[::-1]:
        user = next((user for result in op.results for user in result.users), None)
        if user is not None:
            raise _stray_marker(op, user)
        op.erase()


def _stray_marker(op: Operation, user: Operation) -> GraphError:
    if op.kind == tf.REPLICATED_INPUT:
        message = (
            f"{op.label} has a value for each of {count(len(op.operands), 'replica')},"
            f" and {user.label} uses it outside any cluster."
        )
        untagged = user
    else:
        message = f"{op.label} takes {op.operands[0].label}, which no cluster computes."
        untagged = op.operands[0].op or op
    fix = f"Give {untagged.label} the `_tpu_replicate` of a TPUReplicateMetadata op in its graph."
    return GraphError("stray-marker", message, fix, op, untagged)
