"""The ops that feed, read and load a TPU's embedding engine."""

from partitioner.ops import channels, traits
from partitioner.ops.record import Effect, define, starting_with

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
define("GlobalIterId", channels=channels.none)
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
define("TPUEmbeddingActivations", effect=Effect.SIDE_EFFECT)
define(starting_with("XlaSparse"), effect=Effect.PER_REPLICA)
