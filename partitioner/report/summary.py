"""The report of one request."""

import msgspec

from partitioner.analysis.transfers import Transfer, find_transfers
from partitioner.check.coverage import Coverage
from partitioner.explain.sites import COMPILING_PASS
from partitioner.explain.wording import LIFTING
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


class NodeReport(msgspec.Struct):
    node: str
    op: str
    reason: str


class Counts(msgspec.Struct):
    """How long each list of the report is before it is cut."""

    clusters: int
    hoisted: int
    sunk: int
    kept: int
    transfers: int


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
        lists: dict[str, dict[tuple[str, int], Decision]] = {"hoisted": {}, "sunk": {}, "kept": {}}
        for each in context.decisions:
            # What leaves a cluster shows in its variables. This list is of what leaves a replicate.
            if each.action in lists and (each.by != LIFTING or each.action == "kept"):
                lists[each.action].setdefault((each.node, each.source_location), each)
        hoisted, sunk, kept = (
            [NodeReport(d.node, d.op, d.reason) for d in list(some.values())[: self._most]]
            for some in lists.values()
        )
        total, clusters = self._compiled or self._clusters(module)
        transfers = find_transfers(module)
        sizes = {name: len(some) for name, some in lists.items()}
        return Report(
            pipeline=self._options.pipeline,
            counts=Counts(clusters=total, transfers=len(transfers), **sizes),
            clusters=clusters,
            hoisted=hoisted,
            sunk=sunk,
            kept=kept,
            transfers=transfers[: self._most],
            verified=coverage.is_verified,
            check=coverage,
        )
