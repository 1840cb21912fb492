"""Checks a pipeline while it runs. Adjacent passes are compared end to end."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from partitioner.check import coverage
from partitioner.check.compare import Comparison, compare, compare_races
from partitioner.check.graphs import (
    Controls,
    Wiring,
    broken_edge,
    control_edges,
    ranks_in,
    wiring_of,
)
from partitioner.check.homes import Homes
from partitioner.check.machine import Reading
from partitioner.check.rules import SemanticsTable
from partitioner.check.summary import Behavior, entry_points, summarize
from partitioner.check.terms import Terms
from partitioner.diagnostics import Finding, InternalError
from partitioner.dialects import tf
from partitioner.ir import Function, Module, Operation
from partitioner.ir.rewrite import clone_function

_STAGES = dict.fromkeys(coverage.FORMING, "forming") | dict.fromkeys(coverage.MOVING, "moving")
_FEW_VALUES = 5000
"""Up to this size a copy costs too little to risk needing one and having none."""


class Watcher:
    """Call `before` and `after` around each of the passes, with its index."""

    def __init__(self, passes: Sequence[str], unknown_ops_are_pure: bool = False) -> None:
        self.coverage = coverage.Coverage(assumed=list(coverage.ASSUMPTIONS))
        if unknown_ops_are_pure:
            self.coverage.assumed.append(coverage.PURE_UNKNOWN_OPS)
        self._passes = passes
        self._rules = SemanticsTable(Terms(), unknown_ops_are_pure)
        self._ends = _pass_ranges(passes)
        self._pass_range: _PassRange | None = None
        self._start = self._end = 0
        self._controls: list[Controls] = []
        if not self._ends:
            self.coverage.reason = coverage.NOTHING_MOVES

    def before(self, index: int, module: Module) -> None:
        if index in self._ends:
            self._end = self._ends[index]
            self._open(index, module)
        elif self._pass_range is None:
            self.coverage.not_checked.append(self._passes[index])
            if self._passes[index] == coverage.DISSOLVING:
                self._controls = control_edges(module)
        elif self._passes[index] == coverage.EXTRACTION and _has_host_ops(module):
            # Only now is it known which ops are the host's.
            self._close(self._pass_range, index, module)
            self._open(index, module)

    def after(self, index: int, module: Module) -> None:
        """Raises an `InternalError` if the passes have changed the module's meaning."""
        while self._controls:
            if edge := broken_edge(self._controls.pop()):
                message = f"{edge[1].label} no longer waits for {edge[0].label}."
                raise InternalError.of([_failure([coverage.DISSOLVING], message, edge)])
        if self._pass_range is not None and index + 1 == self._end:
            self._close(self._pass_range, self._end, module)

    def _open(self, start: int, module: Module) -> None:
        self._start = start
        self._pass_range = _PassRange(self._passes[start : self._end], module, self._rules)

    def _close(self, pass_range: "_PassRange", end: int, module: Module) -> None:
        self._pass_range, passes = None, self._passes[self._start : end]
        comparison = pass_range.compare_with(module)
        if comparison.differences:
            raise InternalError.of(
                [_failure(passes, each.message, each.ops) for each in comparison.differences]
            )
        report = self.coverage
        (report.not_checked if comparison.reason else report.checked).extend(passes)
        report.reason = report.reason or comparison.reason
        report.assumed += [each for each in pass_range.assumed if each not in report.assumed]


def _failure(passes: Sequence[str], message: str, ops: Sequence[Operation]) -> Finding:
    start = f"An internal error in {' or '.join(passes)} changed the graph's meaning."
    return Finding("check-failed", f"{start} {message}", "Please report it, with the graph.", ops)


def _pass_ranges(passes: Sequence[str]) -> dict[int, int]:
    """Where each run of passes that is compared as one starts, and where it ends."""
    ends, start = {}, 0
    stages = [_STAGES.get(name, "") for name in passes]
    if coverage.DECOMPOSITION in passes:
        for index in range(passes.index(coverage.DECOMPOSITION), len(passes)):
            stages[index] = "moving" if passes[index] in coverage.MARKING else stages[index]
    for _, group in itertools.groupby(stages):
        names = passes[start : start + len(list(group))]
        if coverage.FORMATION in names or not coverage.MOVING.isdisjoint(names):
            ends[start] = start + len(names)
        start += len(names)
    return ends


class _PassRange:
    """What a module meant before some adjacent passes."""

    def __init__(self, passes: Sequence[str], module: Module, rules: SemanticsTable) -> None:
        self._rules = rules
        two_worlds = passes[0] == coverage.EXTRACTION and _has_host_ops(module)
        self.assumed = [coverage.TWO_WORLDS] if two_worlds else []
        lifts, sinks = coverage.LIFTING in passes, coverage.SINKING in passes
        is_strict = not (lifts or sinks or coverage.HOISTING in passes)
        functions = _functions(module)
        self.reading = Reading(two_worlds=two_worlds, is_strict=is_strict, homes=Homes(functions))
        self._names = entry_points(functions)
        self._before = summarize(functions, self._names, rules, self.reading)
        self._wirings: list[Wiring] = [] if coverage.DISSOLVING in passes else wiring_of(module)
        self._is_large = len(rules.terms.table) > _FEW_VALUES
        self._copies: dict[str, Function] = {}
        self._originals: dict[Operation, Operation] = {}
        if any(
            each.has_open_order
            or (each.has_hard_races(lifts) if self._is_large else each.has_races())
            for each in self._before.values()
        ):
            self._keep_copy(functions)

    def _keep_copy(self, functions: dict[str, Function]) -> None:
        """Only the result shows which order of a graph to compare, and which races are left."""
        copy_of: dict[Operation, Operation] = {}
        for name, function in functions.items():
            copy = self._copies[name] = clone_function(function, name)
            copy_of.update(zip(function.walk(), copy.walk(), strict=True))
        self._originals = {copy: op for op, copy in copy_of.items()}

    def compare_with(self, module: Module) -> Comparison:
        reading = self.reading
        functions = _functions(module)
        after = summarize(functions, self._names, self._rules, reading)
        comparison = compare(self._before, after, self._rules.terms)
        if not comparison.is_same and self._copies:
            comparison = compare(self._in_order_of(module), after, self._rules.terms)
        if comparison.is_same and not reading.is_strict:
            racing = {name: each for name, each in after.items() if each.has_races()}
            if self._copies or any(each.has_hard_races(False) for each in racing.values()):
                comparison = compare_races(
                    self._copies, functions, racing, self._rules, self.reading
                )
            elif racing:
                self.assumed.append(coverage.READS_FIRST)
        if comparison.is_same and wiring_of(module) != self._wirings:
            comparison.reason = coverage.UNORDERED_GRAPH
        return comparison

    def _in_order_of(self, module: Module) -> dict[str, Behavior]:
        copies = list(self._copies.values())
        ranks = ranks_in(module, copies, lambda op: self._originals.get(op, op))
        reading = replace(self.reading, ranks=ranks)
        return summarize(self._copies, self._names, self._rules, reading)


def _functions(module: Module) -> dict[str, Function]:
    return {each.name: each for each in module.functions}


def _has_host_ops(module: Module) -> bool:
    return any(tf.OUTSIDE_TAG in attrs for attrs in {op.attrs for op in module.body.walk()})
