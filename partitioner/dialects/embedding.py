"""The ops that feed and read a TPU's embedding engine."""

from partitioner.dialects import tf

ENQUEUES = tf.kinds(
    "EnqueueTPUEmbeddingArbitraryTensorBatch EnqueueTPUEmbeddingRaggedTensorBatch"
    " EnqueueTPUEmbeddingSparseTensorBatch"
)
EMBEDDING_OPS = ENQUEUES | tf.kinds("RecvTPUEmbeddingActivations SendTPUEmbeddingGradients")
"""They talk to the embedding engine alone, which orders them itself."""
