"""State without a handle, as finely as TensorFlow's executor tells it apart.

Ordering all side effects is safe for deciding what may move. As control edges that would be too
many: a send would wait for a receive that needs it, and never run.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from partitioner.dialects import tf
from partitioner.dialects.device_names import canonical_device
from partitioner.ir import Operation

_RENDEZVOUS = ("key", "send_device", "recv_device", "tensor_name")


class Channel(NamedTuple):
    """Such as the order of collectives, or one rendezvous key."""

    family: str
    instance: Hashable = ""
    is_isolated: bool = False
    """Whether even an unknown op leaves it alone."""


ChannelRule = Callable[[Operation], dict[Channel, bool]]
"""The channels that an op uses, each with whether it writes it."""


def shared(family: str, writes: bool = True) -> ChannelRule:
    return lambda op: {Channel(family): writes}


def per_device(family: str) -> ChannelRule:
    return lambda op: {Channel(family, canonical_device(tf.device_of(op))): True}


def per_op(family: str) -> ChannelRule:
    return lambda op: {Channel(family, op): True}


def unkeyed(*families: str) -> ChannelRule:
    """Transfers that are matched in the order in which they run."""
    return lambda op: {Channel(family, "", True): True for family in families}


def keyed(family: str) -> ChannelRule:
    """Transfers that are matched by their attributes."""
    return lambda op: {Channel(family, tuple(map(op.attrs.data, _RENDEZVOUS)), True): True}


def none(op: Operation) -> dict[Channel, bool]:
    return {}


def collective(op: Operation) -> dict[Channel, bool]:
    """One that has ordering tokens is ordered by those alone."""
    has_tokens = any(operand.type.is_resource for operand in op.operands)
    return {} if has_tokens else {Channel("collective"): True}


def enqueue(op: Operation) -> dict[Channel, bool]:
    core = op.attrs.integer("device_ordinal", -1), canonical_device(tf.device_of(op))
    return {Channel("embedding", core): True}


def host_compute(op: Operation) -> dict[Channel, bool]:
    return unkeyed("send", "receive")(op) | {Channel("host compute"): True}
