"""The named pipelines. A step is a pass, with its options, or another pipeline."""

_ORDER_OPS = [
    "tf-canonicalize-compile-and-replicate-attributes",
    "tf-executor-graph-pruning{ops-to-preserve="
    "tf.TPUReplicateMetadata,tf.TPUCompilationResult,tf.TPUReplicatedOutput}",
    "tf-executor-to-functional-conversion",
]

_FORM_CLUSTERS = ["tf-tpu-cluster-formation", "tf-tpu-cleanup-cluster-attributes"]

# From the user's graph to clusters that hold only what the TPU runs.
_CLUSTER = [
    "complete-hand-typed",
    *_ORDER_OPS,
    "tf-tpu-partitioned-op-conversion",
    "tf-tpu-reorder-replicate-partitioned-inputs",
    "assign-topology",
    "preflight{defer-kernels=true}",
    *_FORM_CLUSTERS,
    "require-clusters",
    "inline-in-clusters",
    "tf-device-decompose-resource-ops-in-cluster",
    "tf-resource-op-lifting",
    "extract-shapes",
    # After lifting, or a summary writer that a loop carries would take the loop to the host.
    "place-host-ops",
    "tf-tpu-host-computation-expansion",
    "tf-extract-head-tail-outside-compilation",
    "tf-extract-outside-compilation{order-unknown-ops=true}",
    "tf-device-constant-sinking",
    "partition-by-device",
]

# Sinking comes first: once the writes have left, the reads of shared variables can leave too.
_THIN_REPLICATES = [
    "tf-hoist-replicate-invariant-resource-writes",
    "tf-replicate-invariant-op-hoisting",
]

_OUTLINE = [
    "dissolve-xla-clusters",
    "tf-device-cluster-outlining",
    "tf-tpu-resource-read-for-write{trust-callers=false}",
    "tf-device-mark-input-output-aliases",
    "tf-tpu-sharding-identification",
    "tf-tpu-resource-partition",
]

PIPELINES: dict[str, list[str]] = {
    "none": [],
    # Transposes cancel first: they no longer could across an expanded batch norm.
    "prepare": [
        "remove-stop-gradient",
        "cancel-transposes",
        "upgrade-batch-norm",
        "expand-batch-norm",
        "expand-gradients",
        "generalize-space-batch",
        "expand-space-batch",
    ],
    "formation": [*_ORDER_OPS, *_FORM_CLUSTERS],
    "partition": [*_CLUSTER, *_THIN_REPLICATES],
    # A shared read is the same on all replicas only once the writes are sunk.
    "bridge": [*_CLUSTER, *_OUTLINE, *_THIN_REPLICATES, "tf-annotate-parameter-replication"],
    "runtime": [
        "assign-devices",
        "bridge",
        "default-versions",
        "tf-tpu-rewrite",
        "symbol-dce",
        # The shapes that the compile op takes leave the replicate, and then it can follow.
        "tf-replicate-invariant-op-hoisting",
        "hoist-compilation",
        "tf-tpu-merge-variables-with-execute",
        "tf-tpu-parallel-execute-sink-resource-write",
        "tf-tpu-colocate-composite-resource-ops",
        "tf-region-control-flow-to-functional",
        "tf-functional-to-executor-conversion",
        "tf-executor-split-into-island-per-op",
        "tf-replicate-to-island{legacy-graph-export=false}",
        "tf-replica-id-to-device-ordinal",
        "tf-parallel-execute-to-islands{legacy-graph-export=false}",
        "tf-launch-to-device-attribute{legacy-graph-export=false}",
        "tf-executor-update-control-dependencies",
        "unwrap-islands",
    ],
    # A node for each op, and no regions. The GraphDef formats run it where it is needed.
    "flatten": [
        "tf-executor-to-functional-conversion",
        "dissolve-xla-clusters",
        "tf-launch-to-device-attribute",
        "tf-region-control-flow-to-functional",
        "tf-functional-to-executor-conversion",
        "tf-executor-split-into-island-per-op",
        "tf-replicate-to-island{legacy-graph-export=false}",
        "tf-parallel-execute-to-islands{legacy-graph-export=false}",
        # No launch is left. This gives an op to the island of each empty branch.
        "tf-launch-to-device-attribute{legacy-graph-export=false}",
        "tf-executor-update-control-dependencies",
        "unwrap-islands",
    ],
    "auto": [
        *[step for step in _CLUSTER if step != "partition-by-device"],
        *_THIN_REPLICATES,
        "place-ops",
    ],
}
