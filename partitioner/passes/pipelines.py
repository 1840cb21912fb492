"""The named pipelines. A step is a pass, with its options, or another pipeline."""

PIPELINES: dict[str, list[str]] = {
    "none": [],
    "formation": [
        "tf-canonicalize-compile-and-replicate-attributes",
        "tf-executor-graph-pruning{ops-to-preserve="
        "tf.TPUReplicateMetadata,tf.TPUCompilationResult,tf.TPUReplicatedOutput}",
        "tf-executor-to-functional-conversion",
        "tf-tpu-cluster-formation",
        "tf-tpu-cleanup-cluster-attributes",
    ],
    "partition": [
        "complete-hand-typed",
        "formation",
        "require-clusters",
        "tf-device-decompose-resource-ops-in-cluster",
        "tf-resource-op-lifting",
        "extract-shapes",
        "tf-device-constant-sinking",
        "tf-hoist-replicate-invariant-resource-writes",
        "tf-replicate-invariant-op-hoisting",
    ],
}
