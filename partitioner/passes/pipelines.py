"""The named pipelines. A step is a pass, with its options, or another pipeline.

The stages come first, in the order in which a graph goes through them.
"""

_PRUNE = [
    "tf-canonicalize-compile-and-replicate-attributes",
    "tf-executor-graph-pruning{ops-to-preserve="
    "tf.TPUReplicateMetadata,tf.TPUCompilationResult,tf.TPUReplicatedOutput}",
]

# From the user's graph to clusters that take values, and no variables.
_FORM = [
    "complete-hand-typed",
    *_PRUNE,
    "functionalize-control-flow",
    "tf-executor-to-functional-conversion",
    "tf-tpu-partitioned-op-conversion",
    "tf-tpu-reorder-replicate-partitioned-inputs",
    "tf-decompose-reduce-dataset",
    "assign-topology",
    "preflight{defer-kernels=true}",
    "tf-tpu-cluster-formation{allow-host-compilation=true}",
    "tf-tpu-cleanup-cluster-attributes",
    "require-clusters",
    "inline-in-clusters",
    # Each inlined call has shapes of its own, and lifting and host transfers need them.
    "refine-types",
    "check-clusters",
    "make-cluster-constants",
    "tf-device-decompose-resource-ops-in-cluster",
    "guard-shared-writes",
    "hoist-handles",
    "tf-resource-op-lifting",
]

# From those to clusters that hold only what the TPU runs.
_EXTRACT = [
    "extract-shapes",
    # After lifting, or a summary writer that a loop carries would take the loop to the host.
    "place-host-ops",
    "tf-tpu-host-computation-expansion",
    "tf-extract-head-tail-outside-compilation",
    "tf-extract-outside-compilation{order-unknown-ops=true}",
    "tf-device-constant-sinking",
]

_CLUSTER = [*_FORM, *_EXTRACT]

# From clusters to functions whose arguments and results have shardings.
_OUTLINE = [
    "dissolve-xla-clusters",
    "tf-drop-while-shape-invariant-in-device-cluster",
    "tf-device-cluster-outlining",
    "tf-tpu-resource-read-for-write{trust-callers=false}",
    "tf-device-mark-input-output-aliases",
    "tf-tpu-sharding-identification",
    "tf-tpu-resource-partition",
]

# Sinking comes first: once the writes have left, the reads of shared variables can leave too.
_THIN_REPLICATES = [
    "tf-hoist-replicate-invariant-resource-writes",
    "tf-replicate-invariant-op-hoisting",
]

# From those functions to the ops that compile and execute them.
_COMPILE = [
    "default-versions",
    "assign-ordinals",
    "tf-tpu-rewrite",
    "symbol-dce",
    # The shapes that the compile op takes leave the replicate, and then it can follow.
    "tf-replicate-invariant-op-hoisting",
    "hoist-compilation",
    # Few ops still stand before their compile op, now that it has left the replicate.
    "tf-embedding-program-key{keep-unmatched=true}",
    "tf-tpu-merge-variables-with-execute",
    "tf-tpu-parallel-execute-sink-resource-write",
    "tf-extract-tpu-copy-with-dynamic-shape-op",
    "tf-tpu-colocate-composite-resource-ops",
    "colocate-variable-shapes",
]

# From regions to a graph with a node for each op. Only the nodes' listing orders their effects.
_UNROLL = [
    "tf-region-control-flow-to-functional",
    "tf-functional-to-executor-conversion",
    "tf-executor-split-into-island-per-op",
    "tf-replicate-to-island{legacy-graph-export=false}",
    "tf-parallel-execute-to-islands{legacy-graph-export=false}",
    "tf-launch-to-device-attribute{legacy-graph-export=false}",
    "unroll-nested",
]

# From that listing to control edges.
_CONNECT = ["tf-executor-update-control-dependencies", "unwrap-islands", "inline-unstructured"]

# The check compares what enters each of these with what leaves it.
LOWER_CLUSTERS = [*_COMPILE, *_UNROLL, "tf-replica-id-to-device-ordinal", *_CONNECT]
# Launches go first, so that control flow in one takes its device into the new functions.
LOWER_REGIONS = ["tf-launch-to-device-attribute", *_UNROLL, *_CONNECT]

PIPELINES: dict[str, list[str]] = {
    "none": [],
    "infer-shapes": ["refine-types"],
    "simplify": ["fold-and-merge", "remove-dead-values", "symbol-dce"],
    # Transposes cancel first: they no longer could across an expanded batch norm.
    "prepare": [
        "refine-types",
        "remove-stop-gradient",
        "cancel-transposes",
        "upgrade-batch-norm",
        "expand-batch-norm",
        "unfuse-hlo-batch-norm",
        "expand-gradients",
        "generalize-space-batch",
        "expand-space-batch",
    ],
    # TensorFlow's own five passes, and no others.
    "formation": [
        *_PRUNE,
        "tf-executor-to-functional-conversion",
        "tf-tpu-cluster-formation",
        "tf-tpu-cleanup-cluster-attributes",
    ],
    "partition": [*_CLUSTER, "partition-by-device", *_THIN_REPLICATES, "require-fit"],
    "auto": [*_CLUSTER, *_THIN_REPLICATES, "place-ops", "require-fit"],
    "bridge": [
        *_FORM,
        "tf-tpu-update-embedding-enqueue-op-inputs{keep-unmatched=true}",
        # Only after lifting are two reads of a variable one value.
        "simplify",
        *_EXTRACT,
        "partition-by-device",
        *_OUTLINE,
        *_THIN_REPLICATES,
        # A shared read is the same on all replicas only once the writes are sunk.
        "tf-annotate-parameter-replication",
        "require-fit",
        "tf-rewrite-tpu-embedding-ops",
        "tf-tpu-annotate-dynamic-shape-inputs",
    ],
    "runtime": [
        "assign-devices",
        "bridge",
        *LOWER_CLUSTERS,
        "require-compilable",
    ],
    # The GraphDef formats run it where a graph still has regions.
    "flatten": [
        "tf-executor-to-functional-conversion",
        "dissolve-xla-clusters",
        *LOWER_REGIONS,
    ],
}

# In place of `flatten`: TF1's control flow has no functional form, so its graphs keep their edges.
FLATTEN_V1 = [
    "dissolve-xla-clusters",
    "tf-region-control-flow-to-functional",
    "tf-launch-to-device-attribute",
    "tf-functional-to-executor-conversion",
    "tf-executor-break-up-islands",
    "unwrap-islands",
]
