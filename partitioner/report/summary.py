"""The report of one request."""

import re

import msgspec

from partitioner.analysis.transfers import Transfer, find_transfers
from partitioner.check.coverage import Coverage
from partitioner.explain.sites import COMPILING_PASS
from partitioner.explain.wording import LEAVE_REPLICATE
from partitioner.ir import Module
from partitioner.options import Options
from partitioner.passes.base import Context
from partitioner.report.clusters import ClusterReport, Clusters, find_clusters
from partitioner.rewrite.decisions import Decision
from partitioner.topology.slices import slice_name

MOST_ITEMS = 20
MOST_CLUSTERS = 100
_UNFINISHED = ("none", "formation")
"""The pipelines whose clusters are not what will be compiled, and so get no fingerprint."""
_CHOOSE_HOST = (
    *("place-host-ops", "extract-shapes"),
    *("tf-mark-ops-for-outside-compilation", "tf-tpu-host-computation-expansion"),
)
_EXTRACT = ("tf-extract-head-tail-outside-compilation", "tf-extract-outside-compilation")
"""These move what is marked. If no pass chose the host for a node, then the user did."""
_MARKED = "the graph marks it for outside compilation"
_QUOTED = re.compile(r"`[^`]*`")


class NodeReport(msgspec.Struct):
    node: str
    op: str
    reason: str


class ReasonReport(msgspec.Struct):
    reason: str
    count: int
    nodes: list[str]


class Counts(msgspec.Struct):
    """How long each list of the report is before it is cut."""

    clusters: int
    hoisted: int
    sunk: int
    kept: int
    transfers: int
    moved_to_host: int = 0
    kept_by_reason: int = 0


class Report(msgspec.Struct):
    pipeline: str
    counts: Counts
    clusters: list[ClusterReport]
    hoisted: list[NodeReport]
    sunk: list[NodeReport]
    kept: list[NodeReport]
    """Nodes that could have been expected to move, and why they did not."""
    transfers: list[Transfer]
    verified: bool
    """Whether the check ran, and showed that the passes it covers kept the graph's meaning."""
    check: Coverage
    kept_by_reason: list[ReasonReport] = []
    moved_to_host: list[NodeReport] = []
    """Nodes of a cluster that run on its host, and why."""


class Reporter:
    """An observer, because clusters must be described before they are compiled."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._most = None if options.full_report else MOST_ITEMS
        self._compiled: tuple[int, list[ClusterReport]] | None = None

    def see(self, module: Module, last_pass: str, next_pass: str) -> None:
        if next_pass == COMPILING_PASS and self._compiled is None:
            self._compiled = self._clusters(module)

    def _clusters(self, module: Module) -> tuple[int, list[ClusterReport]]:
        found = find_clusters(module)
        is_finished = self._options.pipeline not in _UNFINISHED
        clusters = Clusters(module, self._most, is_finished, slice_name(self._options.topology))
        shown = found if self._options.full_report else found[:MOST_CLUSTERS]
        return len(found), [clusters.describe(each) for each in shown]

    def report(self, module: Module, context: Context, coverage: Coverage) -> Report:
        lists = _sorted_out(context.decisions)
        hoisted, sunk, kept, moved_to_host = (
            [NodeReport(d.node, d.op, d.reason) for d in some[: self._most]]
            for some in lists.values()
        )
        groups = _by_reason(lists["kept"], self._most)
        total, clusters = self._compiled or self._clusters(module)
        transfers = find_transfers(module)
        sizes = {name: len(some) for name, some in lists.items()}
        return Report(
            pipeline=self._options.pipeline,
            counts=Counts(
                clusters=total, transfers=len(transfers), kept_by_reason=len(groups), **sizes
            ),
            clusters=clusters,
            hoisted=hoisted,
            sunk=sunk,
            kept=kept,
            transfers=transfers[: self._most],
            verified=coverage.is_verified,
            check=coverage,
            kept_by_reason=groups[: self._most],
            moved_to_host=moved_to_host,
        )


def _sorted_out(decisions: list[Decision]) -> dict[str, list[Decision]]:
    """For each list of the report, the first decision about each node."""
    names = ("hoisted", "sunk", "kept", "moved_to_host")
    lists: dict[str, dict[tuple[str, int], Decision]] = {name: {} for name in names}
    for each in decisions:
        key = each.node, each.source_location
        if each.action == "kept" or (each.action in lists and each.by in LEAVE_REPLICATE):
            lists[each.action].setdefault(key, each)
        elif each.action == "moved" and each.by in _CHOOSE_HOST:
            lists["moved_to_host"].setdefault(key, each)
        elif each.action == "moved" and each.by in _EXTRACT:
            lists["moved_to_host"].setdefault(key, msgspec.structs.replace(each, reason=_MARKED))
    return {name: list(some.values()) for name, some in lists.items()}


def _by_reason(kept: list[Decision], most: int | None) -> list[ReasonReport]:
    """The largest group first. Reasons that differ only in the names that they quote are one."""
    groups: dict[str, list[Decision]] = {}
    for each in kept:
        groups.setdefault(_QUOTED.sub("`…`", each.reason), []).append(each)
    return [
        ReasonReport(
            reason if any(each.reason != some[0].reason for each in some) else some[0].reason,
            len(some),
            [each.node for each in some[:most]],
        )
        for reason, some in sorted(groups.items(), key=lambda item: -len(item[1]))
    ]
