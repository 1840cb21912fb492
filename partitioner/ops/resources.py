"""The interface of ops that find a resource by its name."""

from partitioner.dialects import tf
from partitioner.ir import Operation
from partitioner.ops.record import Effect, effect_of


def resource_name(op: Operation) -> bytes | None:
    """The name under which the op looks a resource up on its device, if it does."""
    if effect_of(op.kind) is not Effect.ALLOCATE:
        return None
    name = op.attrs.data("shared_name")
    if not name and op.attrs.flag("use_node_name_sharing"):
        name = op.name.encode()
    if name == tf.ANONYMOUS_NAME.encode() or not (name or op.kind == tf.VAR_HANDLE):
        return None
    return name
