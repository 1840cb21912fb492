"""Markers, transfers and the runtime's ops of a TPU, and XLA's own ops."""

from partitioner.ops import channels, traits, verifiers
from partitioner.ops.record import Effect, define

define(
    "InfeedEnqueuePrelinearizedBuffer XlaCustomCall XlaCustomCallV2 _XlaMerge",
    effect=Effect.SIDE_EFFECT,
)
define(
    "TPUAnnotateTensorsWithDynamicShape TPUCopyWithDynamicShape TPUCopyWithLayout TPUDummyInput"
    " TPUGetLayoutOp TPUReplicateMetadata XlaReplicaId _TPUDeviceOrdinalPlaceholder",
    effect=Effect.PER_REPLICA,
)
define("TPUCompilationResult", traits.MUST_RUN, effect=Effect.PER_REPLICA)
define(
    "TPUCompileSucceededAssert _InternalTestMustExecuteTrait_ _TPUCompileMlir"
    " _XlaCompileMlirPlaceholderProgramKey",
    traits.MUST_RUN,
)
define("TPUExecute TPUExecuteAndUpdateVariables", channels=channels.shared("execute"))
define(
    "TPUPartitionedInput TPUPartitionedInputV2 TPUPartitionedOutput TPUPartitionedOutputV2",
    traits.BOUNDARY_MARKER,
    traits.FORWARDS_HANDLES,
)
define(
    "TPUReplicatedInput", traits.BOUNDARY_MARKER, traits.FORWARDS_HANDLES, effect=Effect.PER_REPLICA
)
define(
    "TPUReplicatedOutput",
    traits.BOUNDARY_MARKER,
    traits.FORWARDS_HANDLES,
    effect=Effect.PER_REPLICA,
    verify=verifiers.verify_replicated_output,
)
define("XlaHostCompute _XlaHostComputeMlir", traits.CALLS_HOST, channels=channels.host_compute)
define("XlaHostComputeMlir", traits.CALLS_HOST)
define("XlaLaunch", channels=channels.per_device("launch"))
define("XlaRecv", channels=channels.unkeyed("receive"))
define("XlaRecvFromHost", traits.CALLS_HOST, channels=channels.unkeyed("receive"))
define("XlaSend", channels=channels.unkeyed("send"))
define("XlaSendToHost", traits.CALLS_HOST, channels=channels.unkeyed("send"))
define("XlaSetBound XlaSetDynamicDimensionSize", traits.SETS_BOUND)
define("XlaSharding", traits.FORWARDS_HANDLES, traits.GUIDES_PASSES)
define("_XlaRecvAtHost _XlaRecvAtHostV2", channels=channels.keyed("receive"))
define("_XlaRun", channels=channels.shared("run"))
define("_XlaSendFromHost _XlaSendFromHostV2", channels=channels.keyed("send"))
