"""Which passes the check covers, and what it takes on trust."""

import msgspec

INSPECTING = frozenset(
    {"preflight", "require-clusters", "require-compilable", "tf-tpu-validate-inputs"}
)
"""These refuse or warn, and change nothing. They are neither checked nor unchecked."""

DISSOLVING = "tf-executor-to-functional-conversion"
FORMATION = "tf-tpu-cluster-formation"
FORMING = frozenset({DISSOLVING, FORMATION, "tf-tpu-cleanup-cluster-attributes"})
"""These are compared when formation is among them. Where dissolving stands apart, the order that it
chooses is only held against the graph's control edges."""
LIFTING = "tf-resource-op-lifting"
SINKING = "tf-hoist-replicate-invariant-resource-writes"
HOISTING = "tf-replicate-invariant-op-hoisting"
EXTRACTION = "tf-extract-outside-compilation"
MOVING = frozenset(
    {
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
MARKING = frozenset({"place-host-ops", "tf-tpu-host-computation-expansion"})
"""These only tag ops for the host. After `DECOMPOSITION`, that changes the meaning of none."""
DECOMPOSITION = "tf-device-decompose-resource-ops-in-cluster"

ASSUMPTIONS = (
    "The replicas of one input have one shape, unless their types differ.",
    "Distinct arguments of an entry function are distinct variables, unless they share an id.",
    "An op touches only the variables whose handles it is given.",
    "Of the replicas that write one variable, any may be the last.",
)
PURE_UNKNOWN_OPS = "Unknown ops are pure, as hoist-unknown-ops says."
TWO_WORLDS = "Only the values that they exchange order a cluster's ops and the host's effects."
READS_FIRST = "Between passes, all replicas read a shared variable before one of them writes it."
UNORDERED_GRAPH = "a graph has new edges, and the order that they give is not checked"
NOTHING_MOVES = "no pass of the pipeline moves or groups ops"
TURNED_OFF = "the check is off"


class Coverage(msgspec.Struct):
    """What the check of one answer covered."""

    checked: list[str] = []
    """The passes that were shown to keep the graph's meaning."""
    not_checked: list[str] = []
    """The other passes. Those that rewrite ops are tested, not checked."""
    assumed: list[str] = []
    reason: str = ""
    """Why the answer is not verified."""

    @property
    def is_verified(self) -> bool:
        return bool(self.checked) and not self.reason

    @property
    def gave_up(self) -> bool:
        return self.reason not in ("", NOTHING_MOVES, TURNED_OFF)
