"""Asks formation's checks about every marker and cluster, where formation stops at the first."""

from collections.abc import Hashable, Iterator

from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import Finding, count, quote
from partitioner.dialects import executor, tf
from partitioner.ir import Block, Operation
from partitioner.passes.clustering.dependencies import Dependencies, are_gathered
from partitioner.passes.clustering.replicate_cluster import check_inputs, check_outputs
from partitioner.passes.clustering.tags import MARKERS, stray_marker
from partitioner.passes.preflight.survey import Cluster, Survey, collecting, merged

_INPUTS = (tf.REPLICATED_INPUT, tf.PARTITIONED_INPUT)


def marker_findings(survey: Survey) -> Iterator[Finding]:
    """Markers that are wrong in the same way for one cluster have one cause, and one finding."""
    alike: dict[Hashable, list[tuple[Finding, Operation]]] = {}
    for op in survey.outsiders:
        if op.kind in _INPUTS or op.kind == tf.REPLICATED_OUTPUT:
            for cluster, finding in _faults(op, survey):
                cause = (cluster, finding.diagnostic.fix, len(op.operands), len(op.results))
                alike.setdefault(cause, []).append((finding, op))
    for some in alike.values():
        yield merged(some[0][0], [op for _, op in some])


def _faults(op: Operation, survey: Survey) -> Iterator[tuple[Cluster | None, Finding]]:
    users = [user for result in op.results for user in result.users]
    is_input = op.kind in _INPUTS
    partners = users if is_input else [each.op for each in op.operands if each.op]
    clusters = dict.fromkeys(map(survey.cluster_of, partners))
    for cluster in clusters:
        found: list[Finding] = []
        if cluster is not None and cluster.replicas:
            with collecting(found):
                if is_input:
                    check_inputs(cluster.metadata, cluster.replicas, [op])
                else:
                    check_outputs(cluster.metadata, cluster.replicas, op.operands[0])
        yield from ((cluster, each) for each in found)
    # A tag without metadata leaves its markers unclaimed too, and is the cause to report.
    is_forwarded = len(op.operands) == len(op.results) == 1
    if op.kind not in MARKERS or is_forwarded or survey.strays or executor.is_graph(op.block):
        return
    if survey.is_complete and (is_input or not any(clusters)):
        for user in users:
            if user.kind not in (*MARKERS, *_INPUTS) and not (is_input and survey.cluster_of(user)):
                yield None, stray_marker(op, user).findings[0]
                return


def unmarked_outputs(cluster: Cluster) -> Iterator[Finding]:
    exits = [
        (value, user)
        for value, users in cluster.exits.items()
        for user in users
        if user.kind != tf.REPLICATED_OUTPUT
    ]
    if exits and cluster.replicas > 1:
        (value, user), values = exits[0], dict.fromkeys(value for value, _ in exits)
        yield Finding(
            "unreplicated-output",
            f"The cluster {quote(cluster.name)} has {count(len(values), 'output')} without a"
            f" TPUReplicatedOutput, starting with {value.label}. Of its {cluster.replicas} "
            "replicas, only the first one's value is used.",
            "Pass it through a tf.TPUReplicatedOutput, or use a control edge to order ops.",
            [*[each.op for each in values if each.op], user],
            "warning",
        )


def cycle_findings(survey: Survey, analysis: EffectAnalysis) -> Iterator[Finding]:
    by_block: dict[Block, dict[str, list[Operation]]] = {}
    for cluster in survey.clusters:
        by_block.setdefault(cluster.metadata.block, {})[cluster.name] = cluster.members
    for block, clusters in by_block.items():
        if not are_gathered(clusters):
            yield from Dependencies(block, clusters, analysis).cycles()
