"""Reads which clusters a block asks for. It changes nothing, so preflight can use it too."""

from collections.abc import Mapping

from partitioner.diagnostics import GraphError, count, quote
from partitioner.dialects import device, executor, tf
from partitioner.ir import Attrs, Block, Operation
from partitioner.ir.core import order_of
from partitioner.ir.verifier import invalid

MOST_REPLICAS = 1 << 16
MARKERS = (tf.METADATA, tf.REPLICATED_INPUT, tf.REPLICATED_OUTPUT)
NEVER_MEMBERS = frozenset({tf.CONST, device.CLUSTER, *MARKERS})


def collect(
    block: Block,
) -> tuple[dict[object, Operation], dict[str, list[Operation]], list[Operation]]:
    """The metadata and the members of each cluster, and the tagged constants."""
    metadata: dict[object, Operation] = {}
    clusters: dict[str, list[Operation]] = {}
    constants = []
    groups: dict[Attrs, list[Operation] | None] = {}
    for op in block.ops:
        members = groups.get(op.attrs)
        if members is None and op.attrs not in groups:
            name = _cluster_name(op)
            members = groups[op.attrs] = clusters.setdefault(name, []) if name else None
        if op.kind not in NEVER_MEMBERS:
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
    clusters = {name: members for name, members in clusters.items() if members}
    first = next((members[0] for name, members in clusters.items() if name in metadata), None)
    if first is not None and executor.is_graph(block):
        fix = "Run tf-executor-to-functional-conversion first, as the pipeline `formation` does."
        raise invalid(first, "is still a node of a graph", fix, "pass-order")
    return metadata, clusters, constants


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


def requested_clusters(block: Block) -> dict[str, list[Operation]]:
    """The members that formation will find, by tags in either spelling. It refuses nothing."""
    names = [_requested(op.attrs) for op in block.find(tf.METADATA) if op.block is block]
    clusters: dict[str, list[Operation]] = {name: [] for name in names if name}
    groups: dict[Attrs, list[Operation] | None] = {}
    for op in block.ops if clusters else []:
        if op.kind not in NEVER_MEMBERS:
            if op.attrs not in groups:
                groups[op.attrs] = clusters.get(_requested(op.attrs))
            if (members := groups[op.attrs]) is not None:
                members.append(op)
    return {name: members for name, members in clusters.items() if members}


def _requested(attrs: Attrs) -> str:
    is_tpu = attrs.get(tf.DEVICE_TYPE_TAG, "TPU") == "TPU"
    return attrs.string(tf.LEGACY_CLUSTER_TAG) or (attrs.string(tf.CLUSTER_TAG) if is_tpu else "")


def check_device_types(block: Block, allow_host_compilation: bool) -> None:
    """Refuses an op with only one of the two tags, and ops that are compiled for two devices."""
    seen: set[Attrs] = set()
    first: Operation | None = None
    for op in block.ops:
        attrs = op.attrs
        if attrs in seen or op.kind in NEVER_MEMBERS:
            continue
        seen.add(attrs)
        has_cluster = tf.CLUSTER_TAG in attrs
        if tf.DEVICE_TYPE_TAG not in attrs:
            if has_cluster:
                problem = f"has `{tf.CLUSTER_TAG}` and no `{tf.DEVICE_TYPE_TAG}`"
                fix = f'Give it `{tf.DEVICE_TYPE_TAG} = "TPU"`, or run complete-hand-typed first.'
                raise invalid(op, problem, fix, "invalid-tag")
        elif not has_cluster:
            if not allow_host_compilation:
                problem = f"has `{tf.DEVICE_TYPE_TAG}` and no `{tf.CLUSTER_TAG}`, beside a cluster"
                fix = "Tag it for the cluster, or set the pass option `allow-host-compilation`."
                raise invalid(op, problem, fix, "invalid-tag")
        elif first is None:
            first = op
        elif _device_type(op) != _device_type(first):
            message = (
                f"{first.label} is compiled for {_device_type(first)} and {op.label} for"
                f" {_device_type(op)}, and the clusters of one block run on one type of device."
            )
            fix = f'Give both `{tf.DEVICE_TYPE_TAG} = "TPU"`, or remove the host op\'s tags.'
            raise GraphError("invalid-tag", message, fix, op, first)


def _device_type(op: Operation) -> str:
    return op.attrs.string(tf.DEVICE_TYPE_TAG) or "no device"


def host_regions(block: Block, metadata: Mapping[object, Operation]) -> list[Block]:
    """The regions of the block's ops that go into no cluster. They may hold clusters themselves."""
    block.number()
    holders = [op for op in block.ops_with_regions if op.attrs.get(tf.CLUSTER_TAG) not in metadata]
    return [region for op in sorted(holders, key=order_of) for region in op.regions]


def replica_count(metadata: Operation) -> int:
    replicas = metadata.attrs.integer("num_replicas")
    if not 1 <= replicas <= MOST_REPLICAS:
        fix = f"Set `num_replicas` to a whole number from 1 to {MOST_REPLICAS:,}."
        raise invalid(metadata, "has no valid `num_replicas`", fix, "replica-count")
    return replicas


def stray_marker(op: Operation, user: Operation) -> GraphError:
    """The error for a replicated input or output that is used, and that no cluster claims."""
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
