"""The tensors that must be copied from one device to another."""

import msgspec

from partitioner.dialects import device, executor, tf
from partitioner.dialects.device_names import ARGUMENT_DEVICE, canonical_device, parse_device
from partitioner.ir import Argument, Block, Module, Value
from partitioner.ir.types import size_in_bytes

_PASSES_ON = frozenset({device.LAUNCH, device.CLUSTER, executor.GRAPH, executor.ISLAND})


class Transfer(msgspec.Struct):
    function: str
    value: str
    """The node that makes it, as `name` or `name:1`, or the function's argument."""
    source: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    bytes: int | None
    """None unless the shape and the size of an element are known."""


def find_transfers(module: Module) -> list[Transfer]:
    """One entry for each value and each other device that uses it, in order of first use.

    An op is on the device that it or its launch names. Ops that name none are left out, and so is
    what a TPU cluster or a replicate holds. Two names that could be one device count as one.
    """
    found: list[Transfer] = []
    for function in module.functions:
        homes: dict[Value, tuple[Value, str]] = {
            arg: (arg, canonical_device(name))
            for arg in function.args
            if (name := arg.attrs.string(ARGUMENT_DEVICE))
        }
        uses: dict[tuple[Value, str, str], None] = {}
        _visit(function.body, "", homes, uses)
        found += [
            Transfer(function.name, tensor_name(value), source, target, size_in_bytes(value.type))
            for value, source, target in uses
        ]
    return found


def _visit(
    block: Block,
    outer: str,
    homes: dict[Value, tuple[Value, str]],
    uses: dict[tuple[Value, str, str], None],
) -> None:
    """`homes` holds, for each value with a device, the value that it stands for and that device."""
    ops = block.ops[:-1]
    devices = {attrs: canonical_device(attrs.string(tf.DEVICE)) for attrs in {o.attrs for o in ops}}
    for op in ops:
        here = devices[op.attrs] or outer
        if here:
            for value in op.operands:
                if value in homes and _differ(homes[value][1], here):
                    uses[(*homes[value], here)] = None
            homes.update({result: (result, here) for result in op.results})
        if op.regions and op.kind != device.REPLICATE and not tf.is_tagged(op.attrs):
            for region in op.regions:
                _visit(region, here, homes, uses)
            if op.kind in _PASSES_ON:
                pairs = zip(op.results, op.body.terminator.operands, strict=False)
                homes.update({result: homes[value] for result, value in pairs if value in homes})


def _differ(left: str, right: str) -> bool:
    if left == right:
        return False
    first, second = parse_device(left), parse_device(right)
    return first is None or second is None or first.meet(second) is None


def tensor_name(value: Value) -> str:
    if isinstance(value, Argument):
        return value.name or f"argument {value.index}"
    assert value.op is not None
    name = value.op.origin or value.op.kind
    return f"{name}:{value.index}" if value.index else name
