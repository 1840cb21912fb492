"""Which passes the check covers, and what it takes on trust.

A pass that is in none of these sets, and in no lowering stage, is reported as `not_checked`.
"""

import msgspec

INSPECTING = frozenset(
    {
        "check-clusters",
        "preflight",
        "require-clusters",
        "require-compilable",
        "require-fit",
        "tf-tpu-validate-inputs",
    }
)
"""These refuse or warn, and change nothing. They are neither checked nor unchecked."""

PRUNING = "tf-executor-graph-pruning"
DISSOLVING = "tf-executor-to-functional-conversion"
DISSOLVING_XLA = "dissolve-xla-clusters"
FORMATION = "tf-tpu-cluster-formation"
REFINING = "refine-types"
GUARDING = "guard-shared-writes"
LIFTING = "tf-resource-op-lifting"
SINKING = "tf-hoist-replicate-invariant-resource-writes"
HOISTING = "tf-replicate-invariant-op-hoisting"
EXTRACTION = "tf-extract-outside-compilation"
DECOMPOSITION = "tf-device-decompose-resource-ops-in-cluster"
LAUNCH_OUTLINING = "tf-device-launch-outlining"
ALIASING = "tf-device-mark-input-output-aliases"
SHARDING = "tf-tpu-sharding-identification"
REDUCING = "tf-decompose-reduce-dataset"
"""It is compared only where it leaves every op as it is."""
ENQUEUE_MODES = "tf-tpu-update-embedding-enqueue-op-inputs"
REPLICATION = "tf-annotate-parameter-replication"

ORDERING = frozenset({PRUNING, "functionalize-control-flow", DISSOLVING})
"""These turn a graph into ordered ops. They are compared if formation follows them."""
MOVING = frozenset(
    {
        FORMATION,
        "hoist-handles",
        LIFTING,
        "extract-shapes",
        "tf-device-constant-sinking",
        SINKING,
        HOISTING,
        "tf-extract-head-tail-outside-compilation",
        EXTRACTION,
        "tf-device-cluster-formation",
        "partition-by-device",
        "place-ops",
        "tf-xla-cluster-formation",
    }
)
"""These move or group ops. Where the check cannot follow them, the user is warned."""
INLINING = frozenset({"inline", "inline-in-clusters"})
CHANGING_CALLS = INLINING | {"tf-functional-control-flow-to-regions"}
"""After these, an op is reached through other calls, so only its location identifies it."""
SIMPLIFYING = frozenset({"make-cluster-constants", "fold-and-merge"})
"""These rely on inferred shapes and constants. `laws.py` has the rewrites that they may make."""
REWRITING = frozenset(
    {
        *INLINING,
        *SIMPLIFYING,
        DECOMPOSITION,
        GUARDING,
        "remove-dead-values",
        "tf-tpu-resource-partition",
        "tf-tpu-resource-read-for-write",
    }
)
"""These change how often variables are read, so only one interleaving of replicas is compared."""
RESTRUCTURING = frozenset(
    {
        "complete-hand-typed",
        "tf-canonicalize-compile-and-replicate-attributes",
        "tf-tpu-partitioned-op-conversion",
        "tf-tpu-reorder-replicate-partitioned-inputs",
        "assign-devices",
        "assign-topology",
        "tf-tpu-cleanup-cluster-attributes",
        "tf-functional-control-flow-to-regions",
        REFINING,
        "symbol-dce",
        "place-host-ops",
        "tf-tpu-host-computation-expansion",
        DISSOLVING_XLA,
        "tf-device-cluster-outlining",
        LAUNCH_OUTLINING,
        REDUCING,
        ENQUEUE_MODES,
        "tf-rewrite-tpu-embedding-ops",
        "tf-drop-while-shape-invariant-in-device-cluster",
        "tf-tpu-annotate-dynamic-shape-inputs",
        ALIASING,
        SHARDING,
        REPLICATION,
    }
)
"""These change attributes, types and form, and no access to a variable."""
COMPARED = ORDERING | MOVING | REWRITING | RESTRUCTURING

ONE_SHAPE = "The replicas of one input have one shape, unless their types differ."
DISTINCT_ARGUMENTS = (
    "Distinct arguments of an entry function are distinct variables, unless they share an id."
)
OWN_HANDLES = "An op touches only the variables whose handles it is given."
ANY_LAST = "Of the replicas that write one variable, any may be the last."
ASSUMPTIONS = (ONE_SHAPE, DISTINCT_ARGUMENTS, OWN_HANDLES, ANY_LAST)
PURE_UNKNOWN_OPS = "Unknown ops are pure, as hoist-unknown-ops says."
TWO_WORLDS = "Only the values that they exchange order a cluster's ops and the host's effects."
READS_FIRST = "Between passes, all replicas read a shared variable before one of them writes it."
SHARDS_ALIKE = "The cores' copies of a replicated partitioned input are equal."
DECOMPOSITION_RULES = "The arithmetic of each decomposition rule is right."
INFERRED_SHAPES = "The inferred shapes that the check could not derive, nor refute, are right."
UNORDERED_GRAPH = "a graph has new edges, and the order that they give is not checked"
NOTHING_RAN = "no pass of the pipeline changes the graph"
NOT_COVERED = "the check does not cover the passes in `not_checked`"
TURNED_OFF = "the check is off"


class Coverage(msgspec.Struct):
    """What the check of one answer covered."""

    checked: list[str] = []
    """The passes that were shown to keep the graph's meaning."""
    not_checked: list[str] = []
    """The other passes that ran and may have changed it."""
    assumed: list[str] = []
    """What this answer's check relied on."""
    reason: str = ""
    """Why the answer is not verified."""

    @property
    def is_verified(self) -> bool:
        return bool(self.checked) and not self.not_checked and not self.reason

    @property
    def gave_up(self) -> bool:
        return self.reason not in ("", NOTHING_RAN, NOT_COVERED, TURNED_OFF)
