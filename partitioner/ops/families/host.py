"""What only a host runs: tables, iterators, strings, files and debugging."""

from partitioner.ops import channels, traits
from partitioner.ops.record import Effect, define

define("AsString DebugIdentity MergeSummary StaticRegexFullMatch StringStrip", traits.SAME_SHAPE)
define(
    "DebugGradientIdentity DebugNanCount DebugNumericSummary DebugNumericSummaryV2 MatchingFiles"
    " ReadFile",
    effect=Effect.SIDE_EFFECT,
)
define("DeviceIndex", effect=Effect.PER_REPLICA)
define("EagerPyFunc PyFunc", traits.DATA_DEPENDENT_SIZE)
define(
    "HashTableV2 MutableDenseHashTableV2 MutableHashTableOfTensorsV2 MutableHashTableV2",
    effect=Effect.ALLOCATE,
)
define("LookupTableExportV2 LookupTableFindV2 LookupTableSizeV2", effect=Effect.READ)
define("LookupTableImportV2 LookupTableInsertV2 LookupTableRemoveV2", effect=Effect.WRITE)
define("PyFuncStateless", traits.DATA_DEPENDENT_SIZE, effect=Effect.SIDE_EFFECT)
define("Recv", channels=channels.unkeyed("receive"))
define("Send", channels=channels.unkeyed("send"))
define("_HostRecv _Recv", channels=channels.keyed("receive"))
define("_HostSend _Send", channels=channels.keyed("send"))
