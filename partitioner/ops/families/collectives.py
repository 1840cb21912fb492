"""Ops that exchange values among replicas."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops import channels, costs, traits
from partitioner.ops.declared_shapes import declared_by
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import Inferred, Site, axis_in, fixed, like, spelled_by
from partitioner.ops.windows import divided, times, with_size


def _all_to_all(site: Site) -> Inferred:
    shape, parts = site.shape(0), site.attr("split_count")
    if shape is None:
        return None
    split = axis_in(site.attr("split_dimension"), len(shape))
    joined = axis_in(site.attr("concat_dimension"), len(shape))
    shape = with_size(shape, split, divided(shape[split], parts))
    return with_size(shape, joined, times(shape[joined], parts))


def _reduce_scatter(site: Site) -> Inferred:
    shape, axis = site.shape(0), site.integer(2)
    if shape is None or axis is None:
        return shape and (DYNAMIC,) * len(shape)
    axis = axis_in(axis, len(shape))
    return with_size(shape, axis, divided(shape[axis], site.ranked(1, 2)[1]))


def _other_rows(site: Site) -> Inferred:
    shape = site.shape(0)
    return (DYNAMIC, *shape[1:]) if shape else None


define(
    "CollectivePermute DTensorAllReduce",
    traits.COLLECTIVE,
    effect=Effect.PER_REPLICA,
    shape=like(0),
)
define(
    "CrossReplicaSum XlaAllReduce",
    traits.COLLECTIVE,
    traits.GROUPS_REPLICAS,
    effect=Effect.PER_REPLICA,
    shape=like(0),
)
define(
    "AllToAll",
    traits.COLLECTIVE,
    traits.GROUPS_REPLICAS,
    effect=Effect.PER_REPLICA,
    shape=_all_to_all,
    cost=costs.copies,
)
define("CollectiveAssignGroupV2", effect=Effect.PER_REPLICA, shape=fixed())
define(
    "XlaReduceScatter",
    traits.COLLECTIVE,
    traits.GROUPS_REPLICAS,
    effect=Effect.PER_REPLICA,
    shape=_reduce_scatter,
)
define(
    "DTensorAllGather DTensorAllScatter DTensorAllToAll DTensorReduceScatter DTensorRestoreV2"
    " DTensorSetGlobalTPUArray",
    effect=Effect.PER_REPLICA,
)
for _names, _rule in (
    ("CollectiveAllToAllV2 CollectiveReduceV2", like(0)),
    ("CollectiveGatherV2 CollectiveReduceScatterV2", _other_rows),
):
    define(
        _names,
        traits.COLLECTIVE,
        traits.TAKES_ORDERING_TOKENS,
        channels=channels.collective,
        shape=_rule,
    )
define("CollectiveReduce", traits.SAME_SHAPE, shape=like(0))
define("CollectiveAllToAllV3 CollectiveBcastSend CollectiveBcastSendV2", shape=like(0))
define("CollectiveReduceV3", shape=like(0))
define("CollectiveBcastRecv", shape=declared_by("shape"))
define("CollectiveBcastRecvV2", shape=spelled_by(3))
define("CollectiveGather", shape=_other_rows)
define("NcclAllReduce", traits.SAME_SHAPE, channels=channels.per_device("nccl"), shape=like(0))
