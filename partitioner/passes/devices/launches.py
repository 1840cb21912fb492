"""Puts ops into launches."""

from collections.abc import Sequence

from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Builder, Operation, Value
from partitioner.passes.islands.nodes import redirect_controls


def wrap_alone(ops: Sequence[Operation], kind: str) -> list[Operation]:
    """Puts each op into a launch or a cluster of its own, which takes over its uses and edges."""
    holders = []
    nodes: dict[Block, dict[Operation, list[Operation]]] = {}
    for op in ops:
        holder = Builder.before(op).create(kind)
        if executor.is_graph(op.block):
            nodes.setdefault(op.block, {})[op] = [holder]
            holder.controls, op.controls = op.controls, ()
        holder.set_results(op.results)
        op.results = [Value(each.type, op, each.index) for each in holder.results]
        holder.add_region().insert(op)
        Builder.at_end(holder.body).terminator(device.RETURN, op.results)
        holders.append(holder)
    for graph, replacements in nodes.items():
        redirect_controls(graph, replacements)
    return holders


def wrap_each(ops: Sequence[Operation]) -> None:
    """Gives each op a launch of its own, which takes over its device."""
    ops = [op for op in ops if op.kind != tf.YIELD]
    for op, launch in zip(ops, wrap_alone(ops, device.LAUNCH), strict=True):
        launch.attrs = launch.attrs.updated({tf.DEVICE: tf.device_of(op)})
        op.attrs = op.attrs.without(tf.DEVICE)
