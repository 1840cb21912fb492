from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.rewrite import captured_values, clone, replace_inside
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class SinkConstants(Pass):
    """Puts each constant that a cluster uses into it, where the compiler can see its value.

    A constant that is also used elsewhere is copied.
    """

    name = "tf-device-constant-sinking"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for cluster in module.body.find(device.CLUSTER):
            _sink_into(cluster)


def _sink_into(cluster: Operation) -> None:
    body = cluster.body
    sunk: list[Operation] = []
    copies: dict[Value, Value] = {}
    for value in captured_values(body):
        op = value.op
        if op is None or op.kind != tf.CONST:
            continue
        # In a graph, other nodes may wait for the constant.
        if _is_only_used_in(body, value) and not executor.is_graph(op.block):
            op.detach()
            sunk.append(op)
        else:
            sunk.append(clone(op, copies))
    if sunk:
        replace_inside(body, copies)
        body.set_ops(sunk + body.ops)


def _is_only_used_in(body: Block, value: Value) -> bool:
    return all(body.ancestor_of(user) is not None for user in value.users)
