"""The sentences of an explanation."""

from collections import Counter
from collections.abc import Iterable

from partitioner.diagnostics import quote
from partitioner.dialects import tf
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.explain.sites import Site
from partitioner.explain.trail import Node
from partitioner.ops import Effect, effect_of
from partitioner.rewrite.decisions import Decision

HOISTING = "tf-replicate-invariant-op-hoisting"
SINKING = "tf-hoist-replicate-invariant-resource-writes"
LIFTING = "tf-resource-op-lifting"
LEAVE_REPLICATE = (HOISTING, SINKING, "hoist-compilation")
"""The passes whose hoisting and sinking takes an op out of a replicate."""
FORMATION = "tf-tpu-cluster-formation"
_REORDERING = "tf-tpu-reorder-replicate-partitioned-inputs"

_MOST_KINDS = 6
_PREDICATES = {
    (HOISTING, "hoisted"): "was hoisted out of the replicate",
    (HOISTING, "kept"): "stays in the replicate",
    (SINKING, "sunk"): "was sunk below the replicate",
    (SINKING, "kept"): "was not sunk",
    (LIFTING, "hoisted"): "was lifted out of the cluster",
    (LIFTING, "moved"): "was lifted out of the cluster",
    (LIFTING, "rewritten"): "was lifted out of the control flow around it",
    (LIFTING, "kept"): "was not lifted out of the cluster",
    ("extract-shapes", "kept"): "stays in the cluster",
    ("place-ops", "kept"): "was not moved",
}
_WHY_IT_VARIES = {
    Effect.NONDETERMINISTIC: "draws anew for each replica",
    Effect.PER_REPLICA: "depends on the replica that runs it",
}


def short(kind: str) -> str:
    """An op's kind as a sentence names it."""
    name = kind.removeprefix("tf.")
    return name if name.replace(".", "_").isidentifier() else quote(name)


def listed(kinds: Iterable[str]) -> str:
    """`Mul, 2 × Sub and Sqrt`."""
    counts = Counter(kinds)
    words = [short(kind) if n == 1 else f"{n} × {short(kind)}" for kind, n in counts.items()]
    if len(words) > _MOST_KINDS:
        words[_MOST_KINDS - 1 :] = [f"{len(words) - _MOST_KINDS + 1} more kinds of op"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def predicate(decision: Decision) -> str:
    """What happened and why, to follow a subject."""
    plain = "was left as it is" if decision.action == "kept" else f"was {decision.action}"
    return f"{_PREDICATES.get((decision.by, decision.action), plain)}: {decision.reason}."


def tag_of(node: Node) -> str:
    return cluster_tag(node.attrs)


def why_there(node: Node, site: Site, is_used: bool) -> str:
    """For a node that no pass has a word on. Empty if there is nothing to add."""
    tag, asked = tag_of(node), node.attrs.string(tf.DEVICE)
    if site == node.site and site.where not in ("host", "function"):
        return "the input has it there"
    if site.where == "cluster":
        if node.kind == tf.CONST:
            return "the cluster uses it, and the compiler must see a constant's value"
        if tag:
            return "it is tagged for that cluster"
        is_called = node.site.where == "function"
        return f"the cluster calls its function, {quote(node.function)}" if is_called else ""
    if site.where == "host-region":
        return why_off_the_tpu(node, site)
    if site.where == "launch":
        return "its `device` asks for that" if asked else ""
    if site.where == "replicate":
        return "it joins or splits a replica's shards" if "Partitioned" in node.kind else ""
    if node.kind == tf.CONST and tag:
        return "forming a cluster leaves constants outside" if is_used else "nothing uses it"
    if tag:
        return f"it is tagged for {quote(tag)}, but the pipeline formed no such cluster"
    if site.where == "function":
        return "no cluster calls that function"
    return "it is tagged for no cluster" + (f", and asks for {quote(asked)}" if asked else "")


def why_off_the_tpu(node: Node, site: Site) -> str:
    """Empty unless the user asked for it. A pass that tags an op itself gives its own reason."""
    is_asked = tf.OUTSIDE_TAG in node.attrs and site.where in ("host-region", "launch")
    return "it is tagged for outside compilation" if is_asked else ""


def why_it_varies(node: Node) -> str:
    why = _WHY_IT_VARIES.get(effect_of(node.kind))
    return f"{short(node.kind)} {why}" if why else ""


def what_a_replica_gets(node: Node) -> str:
    """Of a TPUReplicatedInput."""
    if not node.attrs.flag("is_packed"):
        return "its own input"
    return "its own variable from the packed handle" if node.gives_handle else "the same value"


def why_gone(node: Node, by: str) -> str:
    """What became of a node that no op stands for, to follow its name."""
    if node.kind == tf.METADATA and by == FORMATION:
        return f"was removed: the cluster {quote(tag_of(node))} has its attributes now."
    if node.kind == tf.REPLICATED_INPUT and by == FORMATION:
        return "was removed: it only marks an input, and no replicate needs an argument for it."
    if node.kind == tf.REPLICATED_OUTPUT and by == FORMATION:
        return "was removed: it only marks an output, and its users take each replica's result."
    if "TPUPartitionedInput" in node.kind and by == _REORDERING:
        return "was replaced: the shards are now joined inside the replicate, by each replica."
    if node.site.where == "function":
        return f"was removed by {quote(by)}, from the function {quote(node.function)}."
    return f"was removed by {quote(by)}." if by else "was removed."
