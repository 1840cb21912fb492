"""Puts together what the passes recorded and what the final module shows."""

import difflib

import msgspec

from partitioner.diagnostics import NO_LOCATION, UsageError, quote
from partitioner.dialects import tf
from partitioner.explain import wording
from partitioner.explain.sites import Site, Where
from partitioner.explain.trail import Key, Node, Part, Trail, key_of
from partitioner.ir import Module, Operation
from partitioner.passes.base import Context
from partitioner.rewrite.decisions import Action, Decision

_MOST_SENTENCES = 8
_MOST_CANDIDATES = 2000
_LONGEST_COMPARED = 200
_THINNING = (wording.HOISTING, wording.SINKING)
_MAIN_SITE = ("cluster", "host-region", "launch", "replicate", "function", "host")
"""A node whose ops are in several places is said to be in the first of these."""


class Step(msgspec.Struct):
    by: str
    """The pass."""
    op: str
    """The node's own op, or one that it was rewritten into."""
    action: Action
    reason: str


class Explanation(msgspec.Struct):
    node: str
    op: str
    function: str
    """The function of the input that holds the node."""
    where: Where
    place: str
    """The name of the cluster, the device or the function that `where` speaks of."""
    text: str
    steps: list[Step]


def explain_all(
    module: Module, context: Context, trail: Trail | None = None
) -> dict[str, Explanation]:
    """Every named node and argument, in linear time. A repeated name is `name@function`.

    Without a `Trail` that watched the passes, removed nodes are missing and fewer causes are known.
    """
    explainer = Explainer(module, context, trail)
    return {name: explainer.named(name) for name in explainer.names}


class Explainer:
    def __init__(self, module: Module, context: Context, trail: Trail | None = None) -> None:
        self._knows_input = trail is not None
        if trail is None:
            trail = Trail()
            trail.see(module, "", "")
        self._trail = trail
        self._decisions: dict[Key, list[Decision]] = {}
        for each in context.decisions:
            key = each.node if each.source_location == NO_LOCATION else each.source_location
            self._decisions.setdefault(key, []).append(each)
        self.names: dict[str, Key | tuple[str, str]] = {}
        self._qualified: dict[str, Key | tuple[str, str]] = {}
        for key, node in trail.nodes.items():
            self._register(node.name, node.function, key)
        for argument in trail.arguments:
            self._register(*argument, argument)

    def _register(self, name: str, function: str, target: Key | tuple[str, str]) -> None:
        if name:
            self._qualified.setdefault(f"{name}@{function}", target)
            self.names.setdefault(f"{name}@{function}" if name in self.names else name, target)

    def named(self, name: str) -> Explanation:
        """Takes `name`, `name@function`, and the references `name:1`, `^name` and `%name`."""
        bare = name.lstrip("^%")
        stem, _, index = bare.rpartition(":")
        for each in (name, bare, stem if index.isdigit() else bare):
            target = self.names.get(each, self._qualified.get(each))
            if isinstance(target, tuple):
                text = f"{quote(target[0])} is an argument of the function {quote(target[1])}."
                return Explanation(target[0], "", target[1], "argument", target[1], text, [])
            if target is not None:
                return self._explain(target)
        raise self._unknown(name)

    def of(self, op: Operation) -> Explanation | None:
        """Of the user's node that an op of the input or of the result stands for."""
        key = key_of(op)
        return self._explain(key) if key in self._trail.nodes else None

    def _unknown(self, name: str) -> UsageError:
        wish = name[:_LONGEST_COMPARED].lower()
        pairs = {wish[i : i + 2] for i in range(len(wish))}
        # difflib is slow, so it sees only the names that share most with the wish.
        near = sorted(self.names, key=lambda each: -sum(map(each.lower().__contains__, pairs)))
        lowered = {each[:_LONGEST_COMPARED].lower(): each for each in near[:_MOST_CANDIDATES]}
        close = [lowered[each] for each in difflib.get_close_matches(wish, lowered)]
        close += [each for low, each in lowered.items() if wish and wish in low][:3]
        options = " or ".join(map(quote, list(dict.fromkeys(close))[:3]))
        fix = f"Did you mean {options}?" if close else "Give a node's name as the input has it."
        return UsageError("unknown-node", f"The graph has no node {quote(name)}.", fix)

    def _explain(self, key: Key) -> Explanation:
        node, ops = self._trail.nodes[key], self._trail.parts.get(key, [])
        decisions = [d for d in dict.fromkeys(self._decisions.get(key, ())) if node.has_part(d.op)]
        label = quote(node.name) if node.name else f"An unnamed {wording.short(node.kind)}"
        if any(each.action == "removed" and each.op == node.kind for each in decisions):
            ops = [op for op in ops if op.kind == node.kind]  # A Cast in its place is not the node.
        if ops:
            site, first = self._present(label, node, ops, decisions)
        else:
            site, first = self._absent(label, node, key, decisions)
        if site.where in ("host", "function"):  # A compile op's status stays, and then follows it.
            decisions = [d for d in decisions if (d.by, d.action) != (wording.HOISTING, "kept")]
        sentences = [first] if first else []
        parts = list(dict.fromkeys([node.kind, *[each.op for each in decisions]]))
        for each in sorted(decisions, key=lambda each: parts.index(each.op)):
            subject = "It" if sentences else label
            if each.op != node.kind:
                part = wording.short(each.op)
                subject = f"Its {part}" if sentences else f"The {part} of {label}"
            sentences.append(f"{subject} {wording.predicate(each)}")
        is_per_replica = site.where == "cluster" and site.replicas > 1
        if is_per_replica and (why := wording.why_it_varies(node)):
            sentences.append(f"{label} stays in the replicate: {why}.")
        text = " ".join(list(dict.fromkeys(sentences))[:_MOST_SENTENCES])
        steps = [Step(each.by, each.op, each.action, each.reason) for each in decisions]
        return Explanation(node.name, node.kind, node.function, site.where, site.name, text, steps)

    def _present(
        self, label: str, node: Node, ops: list[Part], decisions: list[Decision]
    ) -> tuple[Site, str]:
        """Where the node is, and the sentence that says so unless a decision does."""
        own = [op for op in ops if op.kind == node.kind]
        groups: dict[Site, list[str]] = {}
        for op in own or ops:
            groups.setdefault(op.site, []).append(op.kind)
        site, *others = sorted(groups, key=lambda each: _MAIN_SITE.index(each.where))
        is_used = any(op.is_used for op in own)
        if not own:
            parts = [f"{wording.listed(groups[each])} {each}" for each in [site, *others[:3]]]
            return site, f"{label} became {'; '.join(parts)}."
        if others:
            more = f", and in {len(others) - 2} more places" if others[2:] else ""
            copies = " and ".join(map(str, others[:2])) + more
            why = wording.why_there(node, site, is_used) if self._knows_input else ""
            return site, f"{label} runs {site}{why and ': '}{why}. It also runs {copies}."
        if site.where == "replicate" and any(each.by in _THINNING for each in decisions):
            return site, ""
        is_moved = any(each.action in ("hoisted", "sunk", "moved") for each in decisions)
        why = wording.why_off_the_tpu(node, site)
        if self._knows_input and not is_moved:
            why = wording.why_there(node, site, is_used)
        return site, f"{label} runs {site}{why and ': '}{why}."

    def _absent(
        self, label: str, node: Node, key: Key, decisions: list[Decision]
    ) -> tuple[Site, str]:
        by_function = self._trail.replicated.get(node.name, {})
        replicas = by_function.get(node.function)
        if node.site.where == "function":  # It may have been inlined.
            replicas = replicas or next(iter(by_function.values()), None)
        if node.kind == tf.REPLICATED_INPUT and replicas:
            gets = wording.what_a_replica_gets(node)
            text = f"became an argument of the replicate: each of {replicas} replicas gets {gets}."
            return Site("argument"), f"{label} {text}"
        if any(each.action in ("removed", "rewritten") for each in decisions):
            return Site("removed"), ""
        by = self._trail.removed_by.get(key, "")
        return Site("removed"), f"{label} {wording.why_gone(node, by)}"
