"""The ops that feed, read and load a TPU's embedding engine."""

from partitioner.dialects.op_table import op_info
from partitioner.ir.types import DYNAMIC
from partitioner.ops import channels, traits
from partitioner.ops.record import Effect, define, starting_with
from partitioner.ops.shaping import Inferred, Site, fixed, like


def _sparse_core(site: Site) -> list[Inferred] | None:
    """A lookup gives a row for each sample, and an update gives `updated_x` for its input `x`."""
    info = op_info(site.kind)
    if info is None or any(arg.number_attr for arg in (*info.inputs, *info.outputs)):
        return None
    shapes = {arg.name: type.shape for arg, type in zip(info.inputs, site.types, strict=True)}
    width = (shapes.get("embedding_table") or (DYNAMIC,))[-1]
    shapes["activations"] = (site.attr("input_size") or DYNAMIC, width)
    return [
        shapes.get(arg.name.removeprefix("updated_"))
        if arg.name.startswith(("updated_", "activations"))
        else None
        for arg in info.outputs
    ]


define(
    "DynamicEnqueueTPUEmbeddingArbitraryTensorBatch",
    traits.MUST_RUN,
    channels=channels.shared("embedding"),
)
define(
    "DynamicEnqueueTPUEmbeddingRaggedTensorBatch LoadTPUEmbeddingAdagradMomentumParameters"
    " LoadTPUEmbeddingFrequencyEstimatorParameters RetrieveTPUEmbeddingAdagradMomentumParameters"
    " RetrieveTPUEmbeddingFrequencyEstimatorParameters XlaRecvTPUEmbeddingActivationsV2"
    " XlaRecvTPUEmbeddingDeduplicationData XlaRecvTPUEmbeddingDeduplicationDataV2"
    " XlaSendTPUEmbeddingGradientsV2",
    traits.MUST_RUN,
)
define(
    "EnqueueTPUEmbeddingArbitraryTensorBatch EnqueueTPUEmbeddingRaggedTensorBatch"
    " EnqueueTPUEmbeddingSparseTensorBatch",
    traits.MUST_RUN,
    traits.EMBEDDING_STEP,
    traits.ENQUEUES_EMBEDDING,
    traits.FEEDS_ONE_CORE,
    channels=channels.enqueue,
)
define(
    "EnqueueTPUEmbeddingBatch EnqueueTPUEmbeddingIntegerBatch EnqueueTPUEmbeddingSparseBatch",
    traits.MUST_RUN,
    traits.FEEDS_ONE_CORE,
    channels=channels.enqueue,
)
define("GlobalIterId", channels=channels.none, shape=fixed())
define(
    starting_with(
        "LoadTPUEmbedding",
        "RetrieveTPUEmbedding",
        but="LoadTPUEmbeddingAdagradMomentumParameters"
        " LoadTPUEmbeddingFrequencyEstimatorParameters"
        " RetrieveTPUEmbeddingAdagradMomentumParameters"
        " RetrieveTPUEmbeddingFrequencyEstimatorParameters",
    ),
    traits.MUST_RUN,
    channels=channels.shared("embedding", writes=False),
)
define(
    "XlaRecvTPUEmbeddingActivations XlaSendTPUEmbeddingGradients",
    traits.MUST_RUN,
    channels=channels.shared("embedding", writes=False),
)
define(
    "RecvTPUEmbeddingActivations SendTPUEmbeddingGradients",
    traits.MUST_RUN,
    traits.EMBEDDING_STEP,
    channels=channels.shared("embedding", writes=False),
)
define("TPUEmbeddingActivations", effect=Effect.SIDE_EFFECT, shape=like(1))
define(starting_with("XlaSparse"), effect=Effect.PER_REPLICA, shape=_sparse_core)
define("ConvertToCooTensor", shape=fixed(DYNAMIC))
define("GetMinibatchesInCsrWithPhysicalReplica", shape=lambda site: [(DYNAMIC,)] * 4 + [()] * 3)
define(
    "GetMinibatchSplitsWithPhysicalReplica",
    shape=lambda site: [(DYNAMIC,)] * 3 + [(), (DYNAMIC,), (), ()],
)
