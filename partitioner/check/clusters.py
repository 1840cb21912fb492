"""Compares modules in which clusters are not yet lowered."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from partitioner.check import coverage
from partitioner.check.compare import Comparison, compare, compare_races
from partitioner.check.graphs import Wiring, ranks_in, wiring_of
from partitioner.check.homes import Homes
from partitioner.check.machine import Reading
from partitioner.check.rules import SemanticsTable
from partitioner.check.span import Span
from partitioner.check.summary import Behavior, entry_points, summarize
from partitioner.dialects import tf
from partitioner.ir import Function, Module, Operation
from partitioner.ir.rewrite import clone_function

_FEW_VALUES = 5000
"""Up to this size a copy costs too little to risk needing one and having none."""


class ClusterSpan(Span):
    """What a module meant before some adjacent passes."""

    @staticmethod
    def starts_at(passes: Sequence[str], module: Module) -> bool:
        return coverage.FORMATION in _reach(passes) or passes[0] in coverage.MOVING

    def admits(self, name: str, module: Module) -> bool:
        # Only at extraction is it known which ops are the host's.
        return name in self._reach and not (name == coverage.EXTRACTION and _has_host_ops(module))

    def __init__(
        self, module: Module, passes: Sequence[str], table: SemanticsTable, previous: Span | None
    ) -> None:
        super().__init__(module, passes, table, previous)
        rules = self._rules = table
        passes = self._reach = _reach(passes)
        two_worlds = passes[0] == coverage.EXTRACTION and _has_host_ops(module)
        self.assumed = [*coverage.ASSUMPTIONS, *[coverage.TWO_WORLDS] * two_worlds]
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


def _reach(passes: Sequence[str]) -> list[str]:
    moving = coverage.MOVING | coverage.MARKING
    covered = coverage.FORMING if passes[0] in coverage.FORMING else moving
    return list(itertools.takewhile(covered.__contains__, passes))
