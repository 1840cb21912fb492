from collections.abc import Callable
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph, is_device_call
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import Finding, GraphError, count, quote
from partitioner.dialects import device, tf
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.ir import Block, Module, Operation
from partitioner.ir.module import function_of
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class RequireClusters(Pass):
    """Refuses a graph in which an op asks for a TPU cluster and is in none.

    Such an op would run on the host without a word. An op in a function that a cluster calls is
    in that cluster.
    """

    name = "require-clusters"
    preserves = (
        CallGraph,
        EffectAnalysis,
    )

    def run(self, module: Module, context: Context) -> None:
        strays = [op for function in module.functions for op in _strays(function.body)]
        findings = missing_metadata(module, strays, lambda op: False)
        if findings:
            raise GraphError.of(findings)


def missing_metadata(
    module: Module, strays: list[Operation], joins_cluster: Callable[[Operation], bool]
) -> list[Finding]:
    """One error for each tag of the `strays`, less those in functions that a cluster calls.

    `joins_cluster` tells the ops that are in no cluster yet, but will be.
    """
    if not strays:
        return []
    calls = CallGraph(module)
    called = calls.named_by(lambda op: is_device_call(op) or joins_cluster(op))
    on_device = calls.reachable_from(called)
    by_tag: dict[str, list[Operation]] = {}
    for op in strays:
        if function_of(op) not in on_device:
            tag = cluster_tag(op.attrs)
            by_tag.setdefault(tag, []).append(op)
    return [_finding(tag, ops) for tag, ops in by_tag.items()]


def _strays(block: Block) -> list[Operation]:
    found = []
    for op in block.ops:
        if op.kind not in (device.CLUSTER, device.CLUSTER_FUNC):
            if tf.is_tagged(op.attrs):
                found.append(op)
            for region in op.regions:
                found += _strays(region)
    return found


def _finding(tag: str, ops: list[Operation]) -> Finding:
    return Finding(
        "missing-metadata",
        f"The cluster {quote(tag)} has no TPUReplicateMetadata op beside the"
        f" {count(len(ops), 'op')} tagged for it, starting with {ops[0].label}.",
        "Add a tf.TPUReplicateMetadata op with this tag and `num_replicas`, or correct the tag.",
        ops,
    )
