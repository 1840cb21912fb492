"""The attributes that put an op into a cluster, in either of their spellings."""

from partitioner.dialects import tf
from partitioner.ir import Attrs

SOFT_PLACEMENT = "allow_soft_placement"


def cluster_tag(attrs: Attrs) -> str:
    """The name of the cluster that the attributes ask for, or ""."""
    return attrs.string(tf.CLUSTER_TAG) or attrs.string(tf.LEGACY_CLUSTER_TAG)
