"""What the answer says about the graph that it holds."""

import msgspec

from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation
from partitioner.ir.module import function_of
from partitioner.ir.rewrite import captured_values
from partitioner.passes.base import Action, Context


class ClusterReport(msgspec.Struct):
    name: str
    function: str
    replicas: int
    ops: int
    """How many ops it holds, at any depth."""
    inputs: int
    outputs: int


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


def build_report(module: Module, context: Context) -> Report:
    def nodes(action: Action) -> list[NodeReport]:
        return [NodeReport(d.node, d.op, d.reason) for d in context.decisions if d.action == action]

    clusters = [_cluster_report(op) for op in module.body.find(device.CLUSTER)]
    return Report(
        context.options.pipeline, clusters, nodes("hoisted"), nodes("sunk"), nodes("kept")
    )


def _cluster_report(cluster: Operation) -> ClusterReport:
    function, replicate = function_of(cluster), cluster.enclosing(device.REPLICATE)
    ops = cluster.body.walk()
    return ClusterReport(
        name=cluster.attrs.string(tf.CLUSTER_TAG, cluster.name),
        function=function.name if function else "",
        replicas=device.Replicate(replicate).n if replicate else 1,
        ops=len(ops) - 1 - sum([len(op.regions) for op in ops if op.regions]),
        inputs=len(captured_values(cluster.body)),
        outputs=len(cluster.results),
    )
