"""Compares any two modules, with no knowledge of how one became the other."""

import re
from collections import Counter
from dataclasses import replace
from typing import Literal

import msgspec

from partitioner.check import semantics, transfers
from partitioner.check.compare import Comparison, compare, compare_races
from partitioner.check.coverage import ASSUMPTIONS, PURE_UNKNOWN_OPS, TWO_WORLDS, UNORDERED_GRAPH
from partitioner.check.graphs import ops_to_run, ranks_in, wiring_of
from partitioner.check.homes import Homes
from partitioner.check.machine import Reading
from partitioner.check.semantics import SemanticsTable
from partitioner.check.summary import entry_points, summarize
from partitioner.check.terms import Terms
from partitioner.diagnostics import Diagnostic, Finding, quote
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Function, Module, Operation
from partitioner.ops import Effect, effect_of, traits

_SAME_AS = {**semantics.ARITHMETIC_OF, semantics.VARIABLE_SHAPE: tf.SHAPE}
_VARIANT = re.compile(r"(V\d|ND)$")
_COMPOUND = (Effect.READ, Effect.WRITE)
_ONLY_MOVE_VALUES = (semantics.CONSTANT, semantics.READ, semantics.ASSIGN, semantics.STRUCTURE)


class Verdict(msgspec.Struct):
    """What the check says of a pair of graphs."""

    outcome: Literal["same", "differs", "cannot-tell"]
    diagnostics: list[Diagnostic]
    """Errors that say what differs, or a warning that says why it cannot tell."""
    assumed: list[str]


def check_pair(before: Module, after: Module, unknown_ops_are_pure: bool = False) -> Verdict:
    """Both must be verified. Neither is changed."""
    table = SemanticsTable(Terms(), unknown_ops_are_pure, respell=True)
    parallel = [len(each.body.find(device.PARALLEL_EXECUTE)) for each in (before, after)]
    reading = Reading(two_worlds=parallel[0] < parallel[1], prune=True)
    comparison = _best_comparison(before, after, table, reading)
    wirings = wiring_of(after)
    if comparison.differences and (rewrite := _rewrite(before, after, table)):
        comparison = Comparison(reason=rewrite)
    elif comparison.is_same and wirings and wirings != wiring_of(before):
        comparison = Comparison(reason=UNORDERED_GRAPH)

    assumed = list(ASSUMPTIONS)
    assumed += [TWO_WORLDS] if reading.two_worlds else []
    assumed += [PURE_UNKNOWN_OPS] if unknown_ops_are_pure else []
    return verdict_of(comparison, assumed)


def verdict_of(comparison: Comparison, assumed: list[str]) -> Verdict:
    if comparison.differences:
        fix = "Do not use the second graph in place of the first."
        findings = [Finding(code, text, fix, ops) for code, text, ops in comparison.differences]
        return Verdict("differs", [each.diagnostic for each in findings], assumed)
    if comparison.reason:
        message = f"The check cannot tell whether the graphs mean the same: {comparison.reason}."
        fix = "Compare graphs that are fewer passes apart, or run both and compare the numbers."
        warning = Finding("cannot-tell", message, fix, (), "warning")
        return Verdict("cannot-tell", [warning.diagnostic], assumed)
    return Verdict("same", [], assumed)


def _best_comparison(
    before: Module, after: Module, table: SemanticsTable, reading: Reading
) -> Comparison:
    """Names may or may not have been kept, and a graph may have been run in another order."""
    old, new = ({each.name: each for each in module.functions} for module in (before, after))
    names = entry_points(old)
    reading = replace(reading, homes=Homes(old))
    readings = [reading, replace(reading, by_name=False)]
    if before.body.find(executor.GRAPH):
        ranks = ranks_in(after, before.functions, lambda op: (op.kind, op.origin))
        readings += [replace(each, ranks=ranks) for each in readings]
    failures = []
    for each in readings:
        summaries = summarize(new, names, table, replace(each, ranks={}))
        comparison = compare(summarize(old, names, table, each), summaries, table)
        if comparison.is_same:
            comparison = compare_races(old, new, summaries, table, each)
            if comparison.differences and _calls(new, names) < _calls(old, names):
                comparison = Comparison(reason="calls were inlined where replicas race")
        if comparison.is_same:
            return comparison
        failures.append(comparison)
    return min(failures, key=lambda each: len(each.differences))


def _calls(functions: dict[str, Function], names: list[str]) -> int:
    return sum(len(functions[name].body.find(*traits.CALLER)) for name in names)


def _rewrite(before: Module, after: Module, table: SemanticsTable) -> str:
    """Why the graphs may differ in form only: one op has given way to others."""
    old, new = _census(before, table), _census(after, table)
    gone, is_new = old - new, bool(new.keys() - old.keys())
    kind = next((each for each in gone if effect_of(each) in _COMPOUND), None)
    if kind is not None and new - old:
        return f"{quote(kind)} seems to be rewritten as other ops"
    # Dead code removal also drops ops, and those do not give way to others.
    if not (gone and is_new):
        return ""
    # One op in the place of another is a difference, unless it is a variant: V3 for V2.
    stems = [{_VARIANT.sub("", kind) for kind in kinds} for kinds in (gone, new - old)]
    if gone.total() == (new - old).total() and stems[0].isdisjoint(stems[1]):
        return ""
    return f"{quote(next(iter(gone)))} seems to be rewritten as other ops"


def _running(block: Block) -> list[Operation]:
    ops = list(ops_to_run(block, Reading(prune=True))) if block.last else []
    return ops + [each for op in ops for region in op.regions for each in _running(region)]


def _census(module: Module, table: SemanticsTable) -> Counter[str]:
    kinds: Counter[str] = Counter()
    for function in module.functions:
        for op in _running(function.body):
            if op.kind in _SAME_AS or op.kind == tf.SHAPE:
                kinds[_SAME_AS.get(op.kind, op.kind)] += 1
            elif table.of(op).role not in _ONLY_MOVE_VALUES:
                kinds[op.kind] += op.kind not in transfers.ON_DEVICE | transfers.ON_HOST
    return kinds
