"""Replaces values in many small batches, in linear time even if one op uses them all."""

from collections.abc import Iterable

from partitioner.dialects import device, tf
from partitioner.ir import Operation, Value
from partitioner.ops import traits

_WIDE = 64
"""An op with more operands gets its new ones once, and not with each batch."""


class Forwarder:
    """Like `tf.forward_values`, but wide ops keep their old operands until they are settled.

    A cluster's markers and its `tf_device.return` never wait, since passes look through them.
    """

    def __init__(self) -> None:
        self._waiting: dict[Operation, dict[Value, Value]] = {}

    def forward(self, replacements: dict[Value, Value]) -> None:
        for old, new in replacements.items():
            for user in old.users:
                if _can_wait(user):
                    self._waiting.setdefault(user, {})[old] = new
        tf.forward_values(replacements, lambda user: user not in self._waiting)

    def settle(self, holder: Operation) -> None:
        """Brings the op and all that it holds up to date."""
        if self._waiting:
            self._settle(holder.walk())

    def finish(self) -> None:
        self._settle(list(self._waiting))

    def _settle(self, ops: Iterable[Operation]) -> None:
        users = {op: self._waiting.pop(op) for op in ops if op in self._waiting}
        replacements = {old: new for some in users.values() for old, new in some.items()}
        tf.forward_values(replacements, users.__contains__)


def _can_wait(op: Operation) -> bool:
    is_wide = len(op.operands) > _WIDE
    return is_wide and op.kind not in traits.BOUNDARY_MARKER and op.kind != device.RETURN
