"""Reads and updates of variables."""

from partitioner.ir import Type
from partitioner.ir.types import DYNAMIC
from partitioner.ops import costs, traits
from partitioner.ops.record import Effect, define, starting_with
from partitioner.ops.shaping import Inferred, Known, Site, fixed


def _held(handle: Type) -> Type | None:
    return handle.subtypes[0] if len(handle.subtypes) == 1 else None


def _read(site: Site) -> list[Inferred]:
    return [_held(each) for each in site.types]


def _variable_shape(site: Site) -> Inferred:
    held = _held(site.types[0])
    if held is None or held.shape is None:
        return (DYNAMIC,)
    return Known((len(held.shape),), tuple([None if d < 0 else d for d in held.shape]))


def _gather(site: Site) -> Inferred:
    held, indices = _held(site.types[0]), site.shape(1)
    if held is None or held.shape is None or indices is None:
        return None
    batch: int = site.attr("batch_dims") or 0
    if not 0 <= batch <= min(len(indices), len(held.shape) - 1):
        return None
    return held.shape[:batch] + indices[batch:] + held.shape[batch + 1 :]


def _gather_nd(site: Site) -> Inferred:
    held, indices = _held(site.types[0]), site.shape(1)
    if held is None or held.shape is None or not indices or indices[-1] < 0:
        return None
    return indices[:-1] + held.shape[indices[-1] :]


def _tiles(site: Site) -> Inferred:
    held, counts = _held(site.types[0]), site.attr("num_splits")
    shape = (held and held.shape) or (DYNAMIC,) * len(counts)
    rows = zip(shape, counts, site.attr("paddings") or (0,) * len(counts), strict=True)
    return tuple([DYNAMIC if size < 0 else (size + pad) // count for size, count, pad in rows])


define("AssignVariableOp", traits.STORES, traits.OVERWRITES, effect=Effect.WRITE)
define("AssignAddVariableOp AssignSubVariableOp", traits.STORES, effect=Effect.WRITE)
define(
    "AssignVariableXlaConcatND DestroyResourceOp DisableCopyOnRead ResourceApplyAdaMax"
    " ResourceApplyAdadelta ResourceApplyAdagrad ResourceApplyAdagradDA ResourceApplyAdagradV2"
    " ResourceApplyAdam ResourceApplyAdamWithAmsgrad ResourceApplyAddSign"
    " ResourceApplyCenteredRMSProp ResourceApplyFtrl ResourceApplyFtrlV2"
    " ResourceApplyGradientDescent ResourceApplyKerasMomentum ResourceApplyMomentum"
    " ResourceApplyPowerSign ResourceApplyProximalAdagrad ResourceApplyProximalGradientDescent"
    " ResourceApplyRMSProp ResourceScatterAdd ResourceScatterDiv"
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
define("ResourceCountUpTo", effect=Effect.WRITE, shape=fixed())
define("ReadVariableOp _ReadVariablesOp", effect=Effect.READ, shape=_read, cost=costs.copies)
define("ReadVariableXlaSplitND", effect=Effect.READ, shape=_tiles)
define("ResourceGather", effect=Effect.READ, shape=_gather, cost=costs.copies)
define("ResourceGatherNd", effect=Effect.READ, shape=_gather_nd)
define("VarIsInitializedOp", effect=Effect.READ, shape=fixed())
define("VariableShape", effect=Effect.READ, shape=_variable_shape)
define("Assign", traits.UPDATES_REFERENCE, traits.OVERWRITES)
define(
    "AssignAdd AssignSub ScatterAdd ScatterDiv ScatterMax ScatterMin ScatterMul"
    " ScatterNdAdd ScatterNdMax ScatterNdMin ScatterNdSub ScatterNdUpdate ScatterSub ScatterUpdate"
    " CountUpTo StridedSliceAssign",
    traits.UPDATES_REFERENCE,
)
define(starting_with("Apply", "SparseApply"), traits.UPDATES_REFERENCE)
