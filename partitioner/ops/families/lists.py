"""Tensor lists, tensor arrays and stacks."""

from partitioner.ops import traits
from partitioner.ops.record import Effect, define

define("EmptyTensorList TensorListReserve", traits.CREATES_LIST)
define(
    "StackCloseV2 StackPopV2 StackPushV2 TensorArrayCloseV3 TensorArrayConcatV3"
    " TensorArrayGatherV3 TensorArrayReadV3 TensorArrayScatterV3 TensorArraySplitV3"
    " TensorArrayWriteV3",
    effect=Effect.WRITE,
)
define("StackV2", traits.LOCAL_STORAGE)
define("TensorArrayGradV3", traits.LOOKS_UP_HANDLE)
define("TensorArraySizeV3", effect=Effect.READ)
define("TensorArrayV3", traits.LOCAL_STORAGE, effect=Effect.ALLOCATE)
define(
    "TensorListPopBack TensorListPushBack TensorListResize TensorListScatterIntoExistingList"
    " TensorListSetItem",
    traits.UPDATES_LIST,
)
