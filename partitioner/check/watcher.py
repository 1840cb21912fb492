"""Checks a pipeline while it runs. Adjacent passes are compared end to end, as one span."""

from collections.abc import Sequence

from partitioner.check import coverage
from partitioner.check.clusters import ClusterSpan
from partitioner.check.expansions import Expansion
from partitioner.check.graphs import Controls, broken_edge, control_edges
from partitioner.check.lowered.dissolving import DissolvingSpan
from partitioner.check.lowered.lowering import CalleeListings
from partitioner.check.lowered.span import LoweredSpan, Stage
from partitioner.check.semantics import SemanticsTable
from partitioner.check.span import Span
from partitioner.check.terms import Terms
from partitioner.diagnostics import Finding, InternalError
from partitioner.ir import Module, Operation

_SPANS: tuple[type[Span], ...] = (ClusterSpan, DissolvingSpan)
"""Where no open span admits a pass, the first of these that can start there does."""


class Watcher:
    """Call `before` and `after` around each pass that is not skipped, and `finish` at the end.

    Each raises an `InternalError` if it finds that passes have changed the module's meaning.
    """

    def __init__(
        self, passes: Sequence[str], unknown_ops_are_pure: bool = False, stage: Stage | None = None
    ) -> None:
        self._stage = stage
        self._coverage = coverage.Coverage()
        if unknown_ops_are_pure:
            self._coverage.assumed.append(coverage.PURE_UNKNOWN_OPS)
        self._passes = passes
        self._table = SemanticsTable(Terms(), unknown_ops_are_pure)
        self._span: Span | None = None
        self._controls: list[Controls] = []

    def before(self, index: int, module: Module) -> None:
        name, rest = self._passes[index], self._passes[index:]
        if name in coverage.INSPECTING:
            return
        if self._stage is not None and index in self._stage.indices:
            if not isinstance(self._span, LoweredSpan):
                self._close(module)
                self._span = LoweredSpan(module, self._table, self._stage)
            self._span.learn_programs()
        elif self._span is None or not self._span.admits(name, module):
            previous = self._close(module)
            kind = next((each for each in _SPANS if each.starts_at(rest, module)), None)
            self._span = kind(module, rest, self._table, previous) if kind else None
        if self._span is not None:
            self._span.enter(name, module)
            return
        _extend(self._coverage.not_checked, [name])
        if name == coverage.DISSOLVING:
            self._controls = control_edges(module)

    def after(self, index: int, module: Module, expansions: Sequence[Expansion]) -> None:
        """`expansions` are those that the pass has made."""
        name = self._passes[index]
        if self._span is not None and (found := self._span.leave(name, module, expansions)):
            raise InternalError.of([_failure([name], each.message, each.ops) for each in found[:1]])
        while self._controls:
            if edge := broken_edge(self._controls.pop()):
                message = f"{edge[1].label} no longer waits for {edge[0].label}."
                raise InternalError.of([_failure([coverage.DISSOLVING], message, edge)])

    def finish(self, module: Module) -> coverage.Coverage:
        self._close(module)
        report = self._coverage
        if report.not_checked or not report.checked:
            unverified = coverage.NOT_COVERED if report.not_checked else coverage.NOTHING_RAN
            report.reason = report.reason or unverified
        return report

    def confirm(self, callees: CalleeListings, module: Module) -> None:
        """Call it once the functions that were set aside are back."""
        for each in callees.compare_with(module).differences:
            raise InternalError.of([_failure(self._passes, each.message, each.ops)])

    def _close(self, module: Module) -> Span | None:
        span, self._span = self._span, None
        if span is None:
            return None
        comparison = span.compare_with(module)
        if comparison.differences:
            raise InternalError.of(
                [_failure(span.passes, each.message, each.ops) for each in comparison.differences]
            )
        report = self._coverage
        _extend(report.not_checked if comparison.reason else report.checked, span.passes)
        _extend(report.assumed, [] if comparison.reason else span.assumed)
        report.reason = report.reason or comparison.reason
        return span


def _extend(listed: list[str], more: Sequence[str]) -> None:
    listed += [each for each in dict.fromkeys(more) if each not in listed]


def _failure(passes: Sequence[str], message: str, ops: Sequence[Operation]) -> Finding:
    culprits = passes[0] if len(passes) == 1 else f"a pass from {passes[0]} to {passes[-1]}"
    start = f"An internal error in {culprits} changed the graph's meaning."
    return Finding("check-failed", f"{start} {message}", "Please report it, with the graph.", ops)
