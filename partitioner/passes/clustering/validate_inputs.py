from collections.abc import Iterator
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import Finding, GraphError, count, quote
from partitioner.dialects import executor, sharding, tf
from partitioner.ir import Module, Operation
from partitioner.ir.module import FUNC, MODULE, RETURN
from partitioner.ir.verifier import invalid
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass

_MOST_FINDINGS = 50
_JOINS = (tf.REPLICATED_INPUT, tf.PARTITIONED_INPUT, sharding.PARTITIONED_INPUT_V1)
_OUTFEED = "tf.OutfeedEnqueueTuple"
_STRUCTURE = (MODULE, FUNC, RETURN, executor.GRAPH, executor.ISLAND, executor.YIELD, executor.FETCH)
_EXEMPT = frozenset({*traits.BOUNDARY_MARKER, tf.METADATA, _OUTFEED, *_STRUCTURE})
"""The ops that need no tag to stand next to a cluster."""
_MAY_HOLD_STRINGS = _EXEMPT | tf.kinds(
    "Assert Const Identity StatefulPartitionedCall TensorArrayV3 While XlaSetDynamicDimensionSize"
)


@dataclass(frozen=True)
class ValidateInputs(Pass):
    """Refuses what TensorFlow's replicated bridge does not take, and lists the faults at once.

    - Replicated and partitioned inputs and outputs need a value for each replica or core.
    - A replicated input feeds one cluster, and a replicated output comes from one.
    - No op feeds an op of another cluster, and no op asks for a TPU without a cluster.
    - An op that must run on the TPU has no strings.
    - A maximal sharding names one core of the replica; a tuple has a sharding for each value.

    It changes nothing. It is stricter than `partition`, which handles some of these graphs, so use
    it to learn whether TensorFlow would take a graph too.
    """

    name = "tf-tpu-validate-inputs"
    preserves = (
        CallGraph,
        EffectAnalysis,
    )

    def run(self, module: Module, context: Context) -> None:
        metadata = {_tag(op): op for op in module.body.find(tf.METADATA) if _tag(op)}
        checked: set[tuple[Operation, str]] = set()
        findings: list[Finding] = []
        for op in module.body.walk():
            errors = [*_own_faults(op, metadata.get(_tag(op)))]
            if op.kind not in _EXEMPT:
                errors += _edge_faults(op, metadata, checked)
            findings += [each for error in errors for each in error.findings]
            if len(findings) >= _MOST_FINDINGS:
                break
        if findings:
            raise GraphError.of(findings[:_MOST_FINDINGS])


def _tag(op: Operation) -> str:
    return op.attrs.string(tf.LEGACY_CLUSTER_TAG) or op.attrs.string(tf.CLUSTER_TAG)


def _own_faults(op: Operation, metadata: Operation | None) -> Iterator[GraphError]:
    attrs = op.attrs
    if tf.is_tagged(attrs) and not _tag(op):
        yield invalid(op, "has an empty cluster tag", "Name its cluster.", "invalid-tag")
    if attrs.get(tf.DEVICE_TYPE_TAG) == "TPU" and tf.CLUSTER_TAG not in attrs:
        fix = "Use `_tpu_replicate` alone, with a TPUReplicateMetadata op."
        yield invalid(op, "asks for a single TPU core, without replication", fix, "invalid-tag")
    if metadata is not None and op.kind not in _MAY_HOLD_STRINGS:
        has_strings = any(each.type.dtype == "string" for each in op.operands + op.results)
        may_leave = metadata.attrs.flag("allow_soft_placement") or tf.OUTSIDE_TAG in attrs
        if has_strings and (not may_leave or "TPU" in tf.device_of(op)):
            fix = f"Give it `{tf.OUTSIDE_TAG}` and no TPU device, or allow soft placement."
            yield invalid(op, "has strings and must run on the TPU", fix, "type-mismatch")
    encoded = attrs.get(sharding.SHARDING, attrs.get("sharding"))
    if isinstance(encoded, sharding.Encoded) and (decoded := sharding.decode(encoded)):
        yield from _sharding_faults(op, decoded, metadata)


def _sharding_faults(
    op: Operation, decoded: sharding.Sharding, metadata: Operation | None
) -> Iterator[GraphError]:
    values = len(op.operands if op.kind == _OUTFEED else op.results)
    if decoded.kind is sharding.Kind.TUPLE and len(decoded.elements) != values:
        problem = f"has {count(len(decoded.elements), 'sharding')} for {count(values, 'value')}"
        yield invalid(op, problem, "List one for each value.", "invalid-sharding")
    if metadata is not None:
        cores = metadata.attrs.integer(sharding.CORES, 1)
        for each in decoded.elements or [decoded]:
            is_one_core = len(each.devices) == 1 and 0 <= each.devices[0] < cores
            if each.kind is sharding.Kind.MAXIMAL and not is_one_core:
                problem = f"has a maximal sharding that names no single core out of {cores}"
                yield invalid(op, problem, "Name one core, counted from 0.", "invalid-sharding")


def _edge_faults(
    op: Operation, metadata: dict[str, Operation], checked: set[tuple[Operation, str]]
) -> Iterator[GraphError]:
    tag = _tag(op)
    sources = [each.op for each in op.operands if each.op is not None]
    users = [user for result in op.results for user in result.users]
    if not tag:
        markers = [each for each in sources if each.kind == tf.REPLICATED_INPUT]
        markers += [each for each in users if each.kind == tf.REPLICATED_OUTPUT]
        if markers:
            problem = f"is in no cluster, and is connected to {markers[0].label}"
            yield invalid(op, problem, "Give it the tag of its cluster.", "stray-marker")
        return
    for user in dict.fromkeys(users):
        if user.attrs is not op.attrs and user.kind not in _EXEMPT and _tag(user) not in ("", tag):
            problem = f"is in {quote(_tag(user))} and uses {op.label} of {quote(tag)} directly"
            fix = "Give both one tag, or pass the value through replicated outputs and inputs."
            yield invalid(user, problem, fix, "invalid-tag")
    for marker in sources + users:
        if (
            marker.kind in traits.BOUNDARY_MARKER
            and tag in metadata
            and (marker, tag) not in checked
        ):
            checked.add((marker, tag))
            yield from _marker_faults(marker, tag, metadata[tag])


def _marker_faults(marker: Operation, tag: str, metadata: Operation) -> Iterator[GraphError]:
    is_replicated = marker.kind in (tf.REPLICATED_INPUT, tf.REPLICATED_OUTPUT)
    unit, key = ("replica", "num_replicas") if is_replicated else ("core", sharding.CORES)
    number = metadata.attrs.integer(key, 1)
    noun, values = (
        ("input", marker.operands) if marker.kind in _JOINS else ("output", marker.results)
    )
    if len(values) != (1 if marker.attrs.flag("is_packed") else number):
        problem = f"has {count(len(values), noun)}, and {quote(tag)} has {count(number, unit)}"
        fix = f"Give it one {noun} for each {unit}. A packed input has just one."
        yield invalid(marker, problem, fix, f"{unit}-count")
    if is_replicated:
        inner = [*marker.result.users] if noun == "input" else [v.op for v in marker.operands]
        for op in filter(None, inner):
            if op.kind not in _EXEMPT and _tag(op) not in ("", tag):
                problem = f"is in {quote(_tag(op))} and shares {marker.label} with {quote(tag)}"
                yield invalid(op, problem, f"Give each cluster its own {noun}.", "invalid-tag")
