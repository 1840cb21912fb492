"""Feeds, transfers, dynamic sizes and the runtime's ops of a TPU."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops import channels, costs, traits
from partitioner.ops.declared_shapes import declared, declared_by
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import Inferred, Site, axis_in, fixed, like, like_each
from partitioner.ops.windows import with_size


def _dynamic_dimension(site: Site) -> Inferred:
    """The operand's size there is only a bound of the result's, or the other way round."""
    shape, axis = site.shape(0), site.integer(1)
    if shape is None or axis is None:
        return shape and (DYNAMIC,) * len(shape)
    return with_size(shape, axis_in(axis, len(shape)), DYNAMIC)


def _bounded(site: Site) -> list[Inferred]:
    return [each.shape and (DYNAMIC,) * len(each.shape) for each in site.types]


define(
    "InfeedDequeue InfeedDequeueTuple",
    traits.GIVES_DATA,
    traits.FEEDS,
    shape=declared,
    cost=costs.copies,
)
define("OutfeedEnqueue OutfeedEnqueueTuple", traits.FEEDS, cost=costs.copies)
define("OutfeedDequeue OutfeedDequeueTuple", traits.GIVES_DATA, shape=declared)
define("OutfeedDequeueV2", shape=declared_by("shape"))
define("OutfeedDequeueTupleV2", shape=declared_by("shapes"))
define("InfeedEnqueuePrelinearizedBuffer _XlaMerge", effect=Effect.SIDE_EFFECT)
define("Prelinearize PrelinearizeTuple", shape=fixed())

define("XlaSetBound", traits.SETS_BOUND, shape=like(0))
define("XlaSetDynamicDimensionSize", traits.SETS_BOUND, shape=_dynamic_dimension, cost=costs.copies)
define("XlaRemoveDynamicDimensionSize", shape=_dynamic_dimension)
define("TPUAnnotateTensorsWithDynamicShape", effect=Effect.PER_REPLICA, shape=_bounded)
define("TPUCopyWithDynamicShape TPUCopyWithLayout", effect=Effect.PER_REPLICA, shape=like_each)

define("TPUDummyInput", effect=Effect.PER_REPLICA, shape=declared_by("shape"))
define("TPUGetLayoutOp", effect=Effect.PER_REPLICA)
define("XlaReplicaId _TPUDeviceOrdinalPlaceholder", effect=Effect.PER_REPLICA, shape=fixed())
define("TPUOrdinalSelector", shape=fixed(DYNAMIC))
define("TPUCompilationResult", traits.MUST_RUN, effect=Effect.PER_REPLICA, shape=fixed())
define(
    "TPUCompileSucceededAssert _InternalTestMustExecuteTrait_ _TPUCompileMlir"
    " _XlaCompileMlirPlaceholderProgramKey",
    traits.MUST_RUN,
)
define("TPUExecute TPUExecuteAndUpdateVariables", channels=channels.shared("execute"))
define("XlaLaunch", channels=channels.per_device("launch"))
define("_XlaRun", channels=channels.shared("run"))

define(
    "XlaHostCompute",
    traits.CALLS_HOST,
    channels=channels.host_compute,
    shape=declared_by("shapes"),
    cost=costs.copies,
)
define("_XlaHostComputeMlir", traits.CALLS_HOST, channels=channels.host_compute, cost=costs.copies)
define("XlaHostComputeMlir", traits.CALLS_HOST)
define("XlaRecv", channels=channels.unkeyed("receive"), shape=declared_by("shape"))
define(
    "XlaRecvFromHost",
    traits.CALLS_HOST,
    channels=channels.unkeyed("receive"),
    shape=declared_by("shape"),
    cost=costs.copies,
)
define("XlaSend", channels=channels.unkeyed("send"))
define("XlaSendToHost", traits.CALLS_HOST, channels=channels.unkeyed("send"), cost=costs.copies)
define("_XlaRecvAtHost _XlaRecvAtHostV2", channels=channels.keyed("receive"))
define("_XlaSendFromHost _XlaSendFromHostV2", channels=channels.keyed("send"))
define("XlaCustomCall", traits.OPAQUE, effect=Effect.SIDE_EFFECT, shape=declared_by("shape"))
define(
    "XlaCustomCallV2", traits.OPAQUE, effect=Effect.SIDE_EFFECT, shape=declared_by("result_shapes")
)
define("ConfigureDistributedTPU ShutdownDistributedTPU", traits.SETS_UP)
