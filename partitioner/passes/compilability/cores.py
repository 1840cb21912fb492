"""Replica groups and shardings that do not fit the cluster's replicas and cores."""

from collections import Counter
from collections.abc import Iterator

from partitioner.analysis.run_time import before_loops
from partitioner.diagnostics import Finding, count
from partitioner.dialects import device, sharding, tf
from partitioner.inference.result import Inference
from partitioner.ir import Operation
from partitioner.ops import traits
from partitioner.passes.compilability.faults import Fault, ops_of

_MOST_LISTED = 8


def bad_groups(cluster: Operation, inference: Inference) -> Iterator[Fault]:
    replicate = cluster.enclosing(device.REPLICATE)
    replicas = device.Replicate(replicate).n if replicate else 1
    for op in cluster.body.find(*traits.GROUPS_REPLICAS):
        groups = before_loops(op.operands[1])
        listed = inference.elements.get(groups) or tf.constant_integers(groups) or ()
        ids = [each for each in listed if each is not None]
        if not ids or len(ids) != len(listed):
            continue  # No groups are one group of all.
        # The ids may count cores, and XLA does not count them for a lone replica.
        is_counted = replicas > 1 and len(ids) != replicas * _cores(cluster)
        if problems := _problems(ids, replicas if is_counted else len(ids)):
            message = (
                f"The groups of {op.label} must name each of {count(replicas, 'replica')} once,"
                f" and {groups.label} {' and '.join(problems)}."
            )
            fix = f"Split the numbers from 0 to {replicas - 1} into groups of one size."
            yield Fault(op, Finding("bad-replica-groups", message, fix, [op, *ops_of([groups])]))


def _problems(ids: list[int], expected: int) -> list[str]:
    times = Counter(ids)
    found = {
        "leaves out": [each for each in range(expected) if each not in times],
        "repeats": [each for each in times if times[each] > 1],
        "names": [each for each in times if not 0 <= each < expected],
    }
    return [
        f"{verb} {', '.join(map(str, some[:_MOST_LISTED]))}{', …' * (len(some) > _MOST_LISTED)}"
        for verb, some in found.items()
        if some
    ]


def _cores(cluster: Operation) -> int:
    return max(1, cluster.attrs.integer(sharding.CORES))


def missing_cores(cluster: Operation) -> Iterator[Fault]:
    cores = _cores(cluster)
    for op in cluster.body.find(sharding.SHARDING_OP):
        found = sharding.decode(sharding.sharding_of(op) or sharding.REPLICATED)
        if found is not None and found.kind is sharding.Kind.TILED and len(found.devices) > cores:
            message = (
                f"The sharding {op.label} spreads {op.operands[0].label} over"
                f" {len(found.devices)} cores, and a replica has {count(cores, 'core')}."
            )
            fix = "Use fewer tiles, or a device assignment with that many cores for each replica."
            yield Fault(op, Finding("bad-sharding", message, fix, [op, *ops_of(op.operands)]))
