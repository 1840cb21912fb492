"""Checks a pipeline while it runs. Adjacent passes are compared end to end."""

from collections.abc import Sequence
from dataclasses import replace

from partitioner.check import coverage
from partitioner.check.compare import Comparison, compare
from partitioner.check.graphs import Wiring, ranks_in, wiring_of
from partitioner.check.machine import Edges, Reading
from partitioner.check.rules import Rules
from partitioner.check.summary import Summary, entry_points, summarize
from partitioner.check.terms import Terms
from partitioner.diagnostics import Finding, InternalError
from partitioner.dialects import tf
from partitioner.ir import Function, Module, Operation
from partitioner.ir.rewrite import clone_function

_DISSOLVES_GRAPHS = "tf-executor-to-functional-conversion"


class Watcher:
    """Call `before` and `after` around each of the passes, with its index."""

    def __init__(self, passes: Sequence[str], unknown_ops_are_pure: bool = False) -> None:
        self.coverage = coverage.Coverage(assumed=list(coverage.ASSUMPTIONS))
        if unknown_ops_are_pure:
            self.coverage.assumed.append(coverage.PURE_UNKNOWN_OPS)
        self._passes = passes
        self._rules = Rules(Terms(), unknown_ops_are_pure)
        self._stretch: _Stretch | None = None
        if not any(self._stage(index) for index in range(len(passes))):
            self.coverage.reason = "no pass of the pipeline moves or groups ops"

    def _stage(self, index: int) -> frozenset[str] | None:
        name = self._passes[index] if index < len(self._passes) else ""
        return next((each for each in (coverage.FORMING, coverage.MOVING) if name in each), None)

    def before(self, index: int, module: Module, edges: Edges) -> None:
        stage = self._stage(index)
        if stage is None:
            self.coverage.not_checked.append(self._passes[index])
        elif self._stretch is None:
            end = index + 1
            while self._stage(end) is stage:
                end += 1
            self._stretch = _Stretch(self._passes[index:end], module, edges, self._rules)

    def after(self, index: int, module: Module) -> None:
        """Raises an `InternalError` if the passes have changed the module's meaning."""
        stretch = self._stretch
        if stretch is None or self._stage(index + 1) is self._stage(index):
            return
        self._stretch = None
        comparison = stretch.compare_with(module)
        if comparison.differences:
            start = f"A fault of ours in {' or '.join(stretch.passes)} changed the graph's meaning."
            fix = "Please report it, with the graph."
            findings = [
                Finding("check-failed", f"{start} {each.message}", fix, each.ops)
                for each in comparison.differences
            ]
            raise InternalError.of(findings)
        report = self.coverage
        (report.not_checked if comparison.reason else report.checked).extend(stretch.passes)
        report.reason = report.reason or comparison.reason
        if stretch.reading.two_worlds and coverage.TWO_WORLDS not in report.assumed:
            report.assumed.append(coverage.TWO_WORLDS)


class _Stretch:
    """What a module meant before some adjacent passes."""

    def __init__(self, passes: Sequence[str], module: Module, edges: Edges, rules: Rules) -> None:
        self.passes = passes
        self._rules = rules
        two_worlds = coverage.EXTRACTION in passes and _has_host_ops(module)
        self.reading = Reading(two_worlds=two_worlds, edges=dict(edges))
        functions = _functions(module)
        self._names = entry_points(functions)
        self._before = summarize(functions, self._names, rules, self.reading)
        self._wirings: list[Wiring] = [] if _DISSOLVES_GRAPHS in passes else wiring_of(module)
        self._copies: dict[str, Function] = {}
        self._originals: dict[Operation, Operation] = {}
        if any(each.has_open_order for each in self._before.values()):
            self._keep_copy(functions)

    def _keep_copy(self, functions: dict[str, Function]) -> None:
        """Only the result shows which of the orders that the graph allows must be compared."""
        copy_of: dict[Operation, Operation] = {}
        for name, function in functions.items():
            copy = self._copies[name] = clone_function(function, name)
            copy_of.update(zip(function.walk(), copy.walk(), strict=True))
        self._originals = {copy: op for op, copy in copy_of.items()}
        edges = {
            copy_of[block.terminator].block: {
                copy_of[op]: [copy_of[each] for each in sources if each in copy_of]
                for op, sources in controls.items()
                if op in copy_of
            }
            for block, controls in self.reading.edges.items()
            if block.last in copy_of
        }
        self.reading = replace(self.reading, edges=edges)

    def compare_with(self, module: Module) -> Comparison:
        reading = replace(self.reading, edges={})
        after = summarize(_functions(module), self._names, self._rules, reading)
        comparison = compare(self._before, after, self._rules.terms)
        if not comparison.is_same and self._copies:
            comparison = compare(self._in_order_of(module), after, self._rules.terms)
        if comparison.is_same and wiring_of(module) != self._wirings:
            comparison.reason = coverage.UNORDERED_GRAPH
        return comparison

    def _in_order_of(self, module: Module) -> dict[str, Summary]:
        copies = list(self._copies.values())
        ranks = ranks_in(module, copies, lambda op: self._originals.get(op, op))
        reading = replace(self.reading, ranks=ranks)
        return summarize(self._copies, self._names, self._rules, reading)


def _functions(module: Module) -> dict[str, Function]:
    return {each.name: each for each in module.functions}


def _has_host_ops(module: Module) -> bool:
    return any(tf.OUTSIDE_TAG in attrs for attrs in {op.attrs for op in module.body.walk()})
