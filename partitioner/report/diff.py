"""What changed between two partitioned graphs, and whether a build can afford it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from partitioner.diagnostics import count, quote
from partitioner.dialects import device, tf
from partitioner.explain.sites import sites_of
from partitioner.explain.wording import short
from partitioner.ir import Module
from partitioner.report.budgets import over_cost_budgets
from partitioner.report.clusters import ClusterReport, Clusters, Traffic, find_clusters
from partitioner.report.details import NUMBERED, Outline, details
from partitioner.report.pairing import pair
from partitioner.report.summary import MOST_ITEMS

# The passes move and copy these as they see fit, and none is work that the TPU would lose.
_PLUMBING = device.REGION_OPS | tf.kinds("Const NoOp Identity ReadVariableOp AssignVariableOp")
_MOST_WORDS = 8


@dataclass
class Side:
    """One of the two graphs."""

    clusters: list[ClusterReport]
    on_tpu: dict[tuple[str, str], None] = field(default_factory=dict)
    """The name and the kind of each op."""
    on_host: dict[tuple[str, str], None] = field(default_factory=dict)
    host_kinds: Counter[str] = field(default_factory=Counter)
    outlines: dict[str | None, Outline] = field(default_factory=dict)
    """By fingerprint. A cluster that came compiled has none."""

    @classmethod
    def of(cls, module: Module) -> "Side":
        clusters = Clusters(module, None, with_fingerprints=True)
        side = cls([clusters.describe(each) for each in find_clusters(module)])
        for op, report in zip(find_clusters(module), side.clusters, strict=True):
            outline = Outline(op, clusters.bodies(op), clusters.variables(op))
            side.outlines[report.fingerprint] = outline
        for op, site in sites_of(module).items():
            if op.kind not in _PLUMBING:
                is_on_tpu = site.where == "cluster"
                side.host_kinds[op.kind] += not is_on_tpu
                if not NUMBERED.fullmatch(op.origin):
                    (side.on_tpu if is_on_tpu else side.on_host)[op.origin, op.kind] = None
        return side

    @property
    def tpu_kinds(self) -> Counter[str]:
        kinds: Counter[str] = Counter()
        for cluster in self.clusters:
            kinds.update(cluster.ops_by_kind)
        return kinds


class ClusterChange(msgspec.Struct):
    name: str
    status: Literal["unchanged", "changed", "added", "removed"]
    recompile: bool
    fingerprint: str | None
    changes: list[str]


class Diff(msgspec.Struct):
    clusters: list[ClusterChange]
    new_round_trips: int
    """The sum of what each cluster gained. One that another cluster lost does not make up."""
    ops_moved_off_tpu: int
    moved: list[str]
    """The first of those ops: by name, or by kind if the names differ between the graphs."""
    over_budget: list[str]
    """One sentence for each budget that is exceeded."""
    text: str


def compare(
    old: Side, new: Side, most_round_trips: int, most_moved: int, growth: tuple[int, int] = (-1, -1)
) -> Diff:
    """A budget below 0 is no limit. `growth` has those for memory and for FLOPs."""
    known = {each.fingerprint for each in old.clusters}
    changes, trips = [], 0
    for before, after in _pairs(old.clusters, new.clusters):
        if after is not None:
            trips += max(0, after.host_round_trips - (before.host_round_trips if before else 0))
            recompile = after.fingerprint not in known
            if before is None:
                words = [count(after.ops, "op"), count(after.host_round_trips, "host round trip")]
                change = ClusterChange(after.name, "added", recompile, after.fingerprint, words)
            else:
                words, is_same = list(_changes(before, after)), _same(before, after)
                was, now = old.outlines.get(before.fingerprint), new.outlines.get(after.fingerprint)
                if was and now and not is_same:
                    words += details(was, now)
                if not is_same and not words:
                    words = ["its constants, attributes, types or wiring differ"]
                status: Literal["unchanged", "changed"] = "unchanged" if is_same else "changed"
                change = ClusterChange(after.name, status, recompile, after.fingerprint, words)
            changes.append(change)
        elif before is not None:
            changes.append(ClusterChange(before.name, "removed", False, None, []))
    total, moved = _moved_off(old, new)
    gained = f"The change adds {count(trips, 'host round trip')}"
    lost = f"The change moves {count(total, 'op')} off the TPU"
    spent = ((gained, trips, most_round_trips), (lost, total, most_moved))
    over = [f"{what}, and the budget is {most}." for what, n, most in spent if 0 <= most < n]
    over += over_cost_budgets(old.clusters, new.clusters, *growth)
    lines = [line for each in changes for line in _lines(each)] or ["Neither graph has a cluster."]
    lines += [f"{gained}."] * (trips > 0) + [f"{lost}: {_some(moved)}."] * (total > 0)
    lines += [f"Over budget: {each}" for each in over]
    return Diff(changes, trips, total, moved[:MOST_ITEMS], over, "\n".join(lines))


def _same(before: ClusterReport, after: ClusterReport) -> bool:
    return before.fingerprint == after.fingerprint


def _pairs(
    old: list[ClusterReport], new: list[ClusterReport]
) -> list[tuple[ClusterReport | None, ClusterReport | None]]:
    """Tracing numbers names, so an equal computation counts for more than an equal name."""
    keys: list[Callable[[ClusterReport], Hashable]] = [
        lambda each: (each.name, each.fingerprint),
        lambda each: each.fingerprint,
        lambda each: (each.name, each.function),
        lambda each: each.name,
        lambda each: re.sub(r"\d+", "", each.name),
    ]
    return pair(old, new, keys)


def _changes(old: ClusterReport, new: ClusterReport) -> Iterator[str]:
    if old.name != new.name:
        yield f"it was named {quote(old.name)}"
    before, after = Counter(old.ops_by_kind), Counter(new.ops_by_kind)
    for verb, kinds in (("gains", after - before), ("loses", before - after)):
        if kinds and not _same(old, new):  # Or they are ops that nothing needs.
            yield f"it {verb} {_some([f'{n} × {short(kind)}' for kind, n in kinds.items()])}"
    figures = (
        ("replicas", old.replicas, new.replicas),
        ("inputs", old.inputs, new.inputs),
        ("outputs", old.outputs, new.outputs),
        ("bytes in", _bytes(old.bytes_in), _bytes(new.bytes_in)),
        ("bytes out", _bytes(old.bytes_out), _bytes(new.bytes_out)),
        ("variables read", old.variables_read.count, new.variables_read.count),
        ("variables written", old.variables_written.count, new.variables_written.count),
        ("host round trips", old.host_round_trips, new.host_round_trips),
    )
    yield from (f"{name}: {was} -> {now}" for name, was, now in figures if was != now)


def _bytes(traffic: Traffic) -> str:
    unknown = f" and {count(traffic.unknown_tensors, 'tensor')} of unknown size"
    return f"{traffic.known}{unknown if traffic.unknown_tensors else ''}"


def _moved_off(old: Side, new: Side) -> tuple[int, list[str]]:
    named = [
        each
        for each in new.on_host
        if each in old.on_tpu and each not in new.on_tpu and each not in old.on_host
    ]
    by_kind = (old.tpu_kinds - new.tpu_kinds) & (new.host_kinds - old.host_kinds)
    by_kind -= Counter(kind for _, kind in named)
    words = [f"{quote(name)} ({short(kind)})" for name, kind in named]
    words += [f"{n} × {short(kind)}" for kind, n in by_kind.items()]
    return len(named) + by_kind.total(), words


def _some(words: list[str]) -> str:
    more = f" and {len(words) - _MOST_WORDS} more" if words[_MOST_WORDS:] else ""
    return ", ".join(words[:_MOST_WORDS]) + more


def _lines(change: ClusterChange) -> list[str]:
    verdict = ", and must be compiled" if change.recompile else ""
    if change.recompile and change.status == "changed":
        verdict = ", and must be recompiled"
    head = f"The cluster {quote(change.name)} is {change.status}{verdict}."
    return [head, *[f"  {each}" for each in change.changes]]
