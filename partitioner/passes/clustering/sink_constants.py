from dataclasses import dataclass

from partitioner.dialects import device, executor, tf
from partitioner.ir import Module, Operation, Value
from partitioner.ir.rewrite import clone, replace_inside
from partitioner.passes.base import Context, Pass


@dataclass(frozen=True)
class SinkConstants(Pass):
    """Puts each constant that a cluster uses into it, where the compiler can see its value.

    A constant that is also used elsewhere is copied.
    """

    name = "tf-device-constant-sinking"

    def run(self, module: Module, context: Context) -> None:
        for cluster in module.body.find(device.CLUSTER):
            _sink_into(cluster)


def _sink_into(cluster: Operation) -> None:
    body = cluster.body
    ops = body.walk()
    inside = set(ops)
    sources = {operand.op: None for op in ops for operand in op.operands}
    sunk: list[Operation] = []
    copies: dict[Value, Value] = {}
    for op in sources:
        if op is None or op.kind != tf.CONST or op in inside:
            continue
        # In a graph, other nodes may wait for the constant.
        if inside.issuperset(op.results[0].users) and not executor.is_graph(op.block):
            op.detach()
            sunk.append(op)
        else:
            sunk.append(clone(op, copies))
    replace_inside(body, copies)
    body.set_ops([*sunk, *body.ops])
