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
    operands = zip(info.inputs, site.types, strict=True)
    shapes = {f"updated_{arg.name}": type.shape for arg, type in operands}
    width = (shapes.get("updated_embedding_table") or (DYNAMIC,))[-1]
    shapes["activations"] = (site.attr("input_size") or DYNAMIC, width)
    return [shapes.get(arg.name) for arg in info.outputs]


def _wrapped_rows(site: Site) -> list[Inferred]:
    """The buffers have room for the most ids allowed, and row pointers come in groups of 8."""
    cores = site.attr("num_sc_per_chip")
    pointers = -(-site.attr("num_replica") * cores // 8) * 8
    ids = (site.attr("sample_count_per_sc") * cores * site.attr("max_ids_per_chip_per_sample"),)
    return [(site.attr("max_minibatches_per_sc") * cores * pointers,), ids, ids, ids, (), (), ()]


define("ConvertToSparseCoreCsrWrappedCooTensor", shape=_wrapped_rows)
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
