"""Reads and updates of variables."""

from partitioner.ops import traits
from partitioner.ops.record import Effect, define

define(
    "AssignAddVariableOp AssignSubVariableOp AssignVariableOp", traits.STORES, effect=Effect.WRITE
)
define(
    "AssignVariableXlaConcatND DestroyResourceOp DisableCopyOnRead ResourceApplyAdaMax"
    " ResourceApplyAdadelta ResourceApplyAdagrad ResourceApplyAdagradDA ResourceApplyAdagradV2"
    " ResourceApplyAdam ResourceApplyAdamWithAmsgrad ResourceApplyAddSign"
    " ResourceApplyCenteredRMSProp ResourceApplyFtrl ResourceApplyFtrlV2"
    " ResourceApplyGradientDescent ResourceApplyKerasMomentum ResourceApplyMomentum"
    " ResourceApplyPowerSign ResourceApplyProximalAdagrad ResourceApplyProximalGradientDescent"
    " ResourceApplyRMSProp ResourceCountUpTo ResourceScatterAdd ResourceScatterDiv"
    " ResourceScatterMax ResourceScatterMin ResourceScatterMul ResourceScatterNdAdd"
    " ResourceScatterNdMax ResourceScatterNdMin ResourceScatterNdSub ResourceScatterNdUpdate"
    " ResourceScatterSub ResourceScatterUpdate ResourceSparseApplyAdadelta"
    " ResourceSparseApplyAdagrad ResourceSparseApplyAdagradDA ResourceSparseApplyAdagradV2"
    " ResourceSparseApplyCenteredRMSProp ResourceSparseApplyFtrl ResourceSparseApplyFtrlV2"
    " ResourceSparseApplyKerasMomentum ResourceSparseApplyMomentum"
    " ResourceSparseApplyProximalAdagrad ResourceSparseApplyProximalGradientDescent"
    " ResourceSparseApplyRMSProp ResourceStridedSliceAssign",
    effect=Effect.WRITE,
)
define(
    "ReadVariableOp ReadVariableXlaSplitND ResourceGather ResourceGatherNd VarIsInitializedOp"
    " VariableShape _ReadVariablesOp",
    effect=Effect.READ,
)
define(
    "Assign AssignAdd AssignSub ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul"
    " ScatterNdAdd ScatterNdSub ScatterNdUpdate ScatterSub ScatterUpdate",
    traits.UPDATES_REFERENCE,
)
