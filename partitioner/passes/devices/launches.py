"""Puts ops into launches."""

from collections.abc import Sequence

from partitioner.dialects import device, tf
from partitioner.dialects.device_names import canonical_device
from partitioner.ir import Block, Operation, attrs_of
from partitioner.ir.rewrite import inputs_of, map_attrs
from partitioner.passes.devices.grouping import Groups
from partitioner.rewrite.regions import wrap_in_region


def launch_device(op: Operation) -> str:
    """The device, in its canonical spelling, whose launch may hold the op; or ""."""
    name = canonical_device(tf.device_of(op))
    if not name or op.next is None or op.kind in (device.LAUNCH, device.LAUNCH_FUNC):
        return ""
    # TPU cluster formation must still find its markers, like its tagged ops, in one block.
    if op.kind in (tf.REPLICATED_INPUT, tf.REPLICATED_OUTPUT) or tf.is_tagged(op.attrs):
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
    block.set_ops([*group_of, ops[-1]])
    launches = []
    for group in groups:
        if name := devices[group[0]]:
            members = [ops[index] for index in group]
            returned = [value for op in members for value in op.results if value in escaping]
            launches.append(wrap_in_region(members, device.LAUNCH, members[0], returned))
            launches[-1].attrs = attrs_of({tf.DEVICE: name})
            map_attrs(members, lambda attrs: attrs.without(tf.DEVICE))
    return launches
