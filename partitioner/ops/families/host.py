"""What only a host runs: tables, queues, summaries, files and debugging."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops import channels, traits
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import Inferred, Site, fixed, like


def _look_up(site: Site) -> Inferred:
    """A dense table's keys may be the rows of a matrix, and nothing here tells the table's kind."""
    keys = site.shape(1)
    has_scalar_keys = keys is not None and (not keys or (len(keys) == 1 and keys[0] > 1))
    return keys if has_scalar_keys and site.shape(2) == () else None


define(
    "HashTableV2 MutableDenseHashTableV2 MutableHashTableOfTensorsV2 MutableHashTableV2",
    effect=Effect.ALLOCATE,
    shape=fixed(),
)
define("AnonymousHashTable AnonymousMutableHashTable LookupTableSize", shape=fixed())
define("LookupTableExportV2", effect=Effect.READ)
define("LookupTableFindV2", effect=Effect.READ, shape=_look_up)
define("LookupTableSizeV2", effect=Effect.READ, shape=fixed())
define("LookupTableInsertV2 LookupTableRemoveV2", effect=Effect.WRITE)
define("LookupTableImportV2", traits.SETS_UP, effect=Effect.WRITE)
define(
    "InitializeTable InitializeTableFromDataset InitializeTableFromTextFile"
    " InitializeTableFromTextFileV2 InitializeTableV2 LookupTableImport"
    " MergeV2Checkpoints Restore RestoreSlice RestoreV2 Save SaveSlices SaveV2",
    traits.SETS_UP,
)

define(
    "FIFOQueueV2 PaddingFIFOQueueV2 PriorityQueueV2 QueueIsClosedV2 QueueSizeV2"
    " RandomShuffleQueueV2",
    shape=fixed(),
)

define("MergeSummary", traits.SAME_SHAPE, shape=fixed())
define(
    "AudioSummary AudioSummaryV2 HistogramSummary ImageSummary ScalarSummary SummaryWriter"
    " TensorSummary TensorSummaryV2 Timestamp",
    shape=fixed(),
)

define("MatchingFiles", effect=Effect.SIDE_EFFECT, shape=fixed(DYNAMIC))
define("ReadFile", effect=Effect.SIDE_EFFECT, shape=fixed())

define("DebugIdentity", traits.SAME_SHAPE)
define("DebugGradientIdentity", effect=Effect.SIDE_EFFECT, shape=like(0))
define("DebugNanCount DebugNumericSummary DebugNumericSummaryV2", effect=Effect.SIDE_EFFECT)
define("DeviceIndex", effect=Effect.PER_REPLICA, shape=fixed())
define("EagerPyFunc PyFunc", traits.DATA_DEPENDENT_SIZE)
define("PyFuncStateless", traits.DATA_DEPENDENT_SIZE, effect=Effect.SIDE_EFFECT)
define("Recv", channels=channels.unkeyed("receive"))
define("Send", channels=channels.unkeyed("send"))
define("_HostRecv _Recv", channels=channels.keyed("receive"))
define("_HostSend _Send", channels=channels.keyed("send"))
