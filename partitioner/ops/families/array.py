"""Constants, shapes, and ops that move elements."""

from partitioner.ir.attributes import Dense
from partitioner.ir.literals import integers_of
from partitioner.ops import costs, shaping, space_batch, traits, verifiers
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import Inferred, Known, Site


def _constant(site: Site) -> Inferred:
    constant = site.attrs.get("value")
    if not isinstance(constant, Dense) or constant.type.shape is None:
        return None
    integers = integers_of(constant, shaping.MOST_ELEMENTS)
    return constant.type.shape if integers is None else Known(constant.type.shape, tuple(integers))


define("BatchToSpace BatchToSpaceND SpaceToBatch SpaceToBatchND", verify=space_batch.verify)
define(
    "BroadcastArgs BroadcastGradientArgs ConcatOffset DynamicPartition DynamicStitch"
    " InvertPermutation LinSpace ListDiff ParallelDynamicStitch Range",
    traits.NEEDS_CONSTANTS,
)
define("BroadcastTo Fill Pad PadV2 Split SplitV Tile Transpose", traits.DATA_MOVEMENT)
define("CheckNumerics", traits.SAME_SHAPE, traits.MUST_RUN)
define("ConcatV2 Pack Slice StridedSlice Unpack", traits.DATA_MOVEMENT, traits.SIZE_ARITHMETIC)
define("Const", traits.CONSTANT, verify=verifiers.verify_constant, shape=_constant, cost=costs.free)
define("ExpandDims Reshape Squeeze", traits.VIEW, cost=costs.free)
define("GatherV2", traits.SIZE_ARITHMETIC)
define(
    "Identity",
    traits.SAME_SHAPE,
    traits.VIEW,
    traits.IDENTITY,
    shape=shaping.forwarded,
    cost=costs.free,
)
define(
    "IdentityN", traits.VIEW, traits.IDENTITY, verify=verifiers.verify_identity_n, cost=costs.free
)
define("Placeholder PlaceholderV2", traits.PLACEHOLDER, effect=Effect.PER_REPLICA)
define("PlaceholderWithDefault", effect=Effect.PER_REPLICA)
define("PreventGradient Snapshot", traits.SAME_SHAPE)
define("Rank Shape ShapeN Size", traits.VIEW, traits.READS_ONLY_SHAPES, cost=costs.free)
define("StopGradient", traits.VIEW, traits.FORWARDS_HANDLES, cost=costs.free)
define("Unique UniqueV2 Where", traits.NEEDS_CONSTANTS, traits.DATA_DEPENDENT_SIZE)
