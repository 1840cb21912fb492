"""Puts ops into launches."""

from collections.abc import Sequence

from partitioner.dialects import device, executor, tf
from partitioner.dialects.device_names import canonical_device
from partitioner.ir import Block, Builder, Operation, Value, attrs_of
from partitioner.ir.rewrite import inputs_of, map_attrs
from partitioner.passes.devices.grouping import Groups
from partitioner.rewrite.graphs import redirect_controls, seen_from

# TPU cluster formation must still find its markers, like its tagged ops, in one block.
_NEVER_LAUNCHED = frozenset(
    {device.LAUNCH, device.LAUNCH_FUNC, tf.REPLICATED_INPUT, tf.REPLICATED_OUTPUT}
)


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


def launch_device(op: Operation) -> str:
    """The device, in its canonical spelling, whose launch may hold the op; or ""."""
    name = canonical_device(tf.device_of(op))
    if not name or op.kind in _NEVER_LAUNCHED or op.next is None or tf.is_tagged(op.attrs):
        return ""
    if op.regions:
        # A launch speaks for all that is in it, at any depth.
        inner = {canonical_device(tf.device_of(each)) for each in op.walk()}
        return name if inner <= {"", name} and op.kind.startswith("tf.") else ""
    return name


def apply_groups(block: Block, groups: Groups, devices: Sequence[str]) -> list[Operation]:
    """Lists the block's ops as `groups` does, and returns the launches made for them."""
    ops = block.ops
    group_of = {ops[index]: group for group in groups for index in group}
    escaping = {
        value
        for op in ops
        for value in inputs_of(op)
        if value.op in group_of and group_of[value.op] is not group_of.get(op)
    }
    listing, launches = [], []
    outer: dict[Value, Value] = {}
    for group in groups:
        members, name = [ops[index] for index in group], devices[group[0]]
        if not name:
            listing += members
            continue
        returned = [value for op in members for value in op.results if value in escaping]
        launch = Builder.at_end(Block(), members[0]).create(
            device.LAUNCH, (), [value.type for value in returned], attrs_of({tf.DEVICE: name})
        )
        launch.add_region().set_ops([*members, Operation(device.RETURN, returned)])
        map_attrs(members, lambda attrs: attrs.without(tf.DEVICE))
        outer.update(zip(returned, launch.results, strict=True))
        listing.append(launch)
        launches.append(launch)
    block.set_ops([*listing, ops[-1]])
    for holder in block.ops:
        for op in holder.walk():
            if not outer.keys().isdisjoint(op.operands):
                op.set_operands([seen_from(holder, value, outer) for value in op.operands])
    return launches
