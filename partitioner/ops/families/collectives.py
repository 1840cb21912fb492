"""Ops that exchange values among replicas."""

from partitioner.ops import channels, traits
from partitioner.ops.record import Effect, define

define(
    "AllToAll CollectiveAssignGroupV2 CollectivePermute CrossReplicaSum DTensorAllGather"
    " DTensorAllReduce DTensorAllScatter DTensorAllToAll DTensorReduceScatter DTensorRestoreV2"
    " DTensorSetGlobalTPUArray XlaAllReduce XlaReduceScatter",
    effect=Effect.PER_REPLICA,
)
define(
    "CollectiveAllToAllV2 CollectiveGatherV2 CollectiveReduceScatterV2 CollectiveReduceV2",
    traits.TAKES_ORDERING_TOKENS,
    channels=channels.collective,
)
define("CollectiveReduce", traits.SAME_SHAPE)
define("NcclAllReduce", traits.SAME_SHAPE, channels=channels.per_device("nccl"))
