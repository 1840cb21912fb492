"""What a new op must copy to run where the op that it replaces did."""

from partitioner.dialects import tf
from partitioner.ir import Attrs, attrs_of

_PLACEMENT = (
    tf.DEVICE,
    tf.CLUSTER_TAG,
    tf.LEGACY_CLUSTER_TAG,
    tf.DEVICE_TYPE_TAG,
    tf.OUTSIDE_TAG,
    "_xla_compile_id",
    "_XlaCompile",
    "_XlaScope",
    "_class",
)


def placement(attrs: Attrs) -> Attrs:
    """The attributes that say where an op runs. A cache would keep constants alive."""
    return attrs_of({name: attrs[name] for name in _PLACEMENT if attrs.get(name, "") != ""})
