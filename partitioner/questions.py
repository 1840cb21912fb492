"""The requests that ask about graphs and get no graph: explain, diff and check.

Each answer is JSON with a `text` for people.
"""

from dataclasses import replace

import msgspec

from partitioner import driver
from partitioner.diagnostics import Diagnostic, GraphError, PartitionError, UsageError
from partitioner.dialects import tf
from partitioner.explain import Explainer, Trail
from partitioner.explain.sites import COMPILING_PASS
from partitioner.formats.detect import JSON
from partitioner.ir import Module, Operation
from partitioner.json_bytes import encode_json
from partitioner.limits import Limits
from partitioner.options import Options
from partitioner.passes.runtime.ops import COMPILE
from partitioner.report import Report
from partitioner.report.clusters import find_clusters
from partitioner.report.diff import Side, compare

_OUTCOMES = {
    "same": "The graphs mean the same.",
    "differs": "The graphs differ in meaning.",
    "cannot-tell": "The check cannot tell whether the graphs mean the same.",
}


def explain(
    data: bytes,
    node: str,
    options: Options | None = None,
    content_type: str = "",
    limits: Limits | None = None,
) -> driver.Result:
    """Where the pipeline puts the node, and why."""
    if not node:
        raise UsageError("bad-option", "No node is named.", "Set `node` to a node's name.")
    trail = Trail()

    def write(run: driver.Run) -> bytes:
        return encode_json(Explainer(run.module, run.context, trail).named(node))

    options = replace(options or Options(), format="json")
    return driver.process(data, options, content_type, limits, write, [trail])


def diff(
    old: bytes,
    new: bytes,
    options: Options | None = None,
    content_types: tuple[str, str] = ("", ""),
    limits: Limits | None = None,
    max_new_round_trips: int = -1,
    max_ops_off_tpu: int = -1,
    max_memory_growth: int = -1,
    max_flops_growth: int = -1,
) -> driver.Result:
    """Each graph goes through the pipeline, unless it is partitioned already."""
    options = replace(options or Options(), format="json")
    before, _ = _side(old, options, content_types[0], limits, "old")
    after, warnings = _side(new, options, content_types[1], limits, "new")
    growth = (max_memory_growth, max_flops_growth)
    found = compare(before, after, max_new_round_trips, max_ops_off_tpu, growth)
    return driver.Result(encode_json(found), JSON, warnings, {})


def check(
    before: bytes,
    after: bytes,
    content_types: tuple[str, str] = ("", ""),
    limits: Limits | None = None,
    unknown_ops_are_pure: bool = False,
) -> driver.Result:
    verdict = driver.check(before, after, content_types, limits, unknown_ops_are_pure)
    lines = [_OUTCOMES[verdict.outcome]]
    if verdict.outcome == "same":
        lines += ["The check assumed:", *[f"  {each}" for each in verdict.assumed]]
    answer = {**msgspec.structs.asdict(verdict), "text": "\n".join(lines)}
    return driver.Result(encode_json(answer), JSON, [], {})


class _Reported(msgspec.Struct):
    report: Report


class _Surveyor:
    def __init__(self, data: bytes) -> None:
        self.side: Side | None = None
        self._data = data

    def see(self, module: Module, last_pass: str, next_pass: str) -> None:
        if self.side is None and next_pass in ("", COMPILING_PASS):
            self.side = Side.of(module)
            if compiled := module.body.find(COMPILE):
                self.side.clusters += self._report(compiled[0]).clusters

    def _report(self, compile_op: Operation) -> Report:
        message = "Its clusters are compiled, and it comes with no report of them all."
        fix = "Give the graph before partitioning, or the whole response with `full_report`."
        refusal = GraphError("already-compiled", message, fix, compile_op)
        try:
            report = msgspec.json.decode(self._data, type=_Reported).report
        except (msgspec.DecodeError, UnicodeError):
            raise refusal from None
        if not 0 < report.counts.clusters == len(report.clusters):
            raise refusal
        return report


def _is_partitioned(module: Module) -> bool:
    has_clusters = find_clusters(module) or module.body.find(COMPILE)
    return bool(has_clusters) and not module.body.find(tf.METADATA)


def _side(
    data: bytes, options: Options, content_type: str, limits: Limits | None, which: str
) -> tuple[Side, list[Diagnostic]]:
    surveyor = _Surveyor(data)
    try:
        result = driver.process(
            data, options, content_type, limits, lambda run: b"", [surveyor], _is_partitioned
        )
    except PartitionError as error:
        for diagnostic in () if isinstance(error, UsageError) else error.diagnostics:
            diagnostic.message = f"In the {which} graph: {diagnostic.message}"
        raise
    assert surveyor.side is not None
    return surveyor.side, result.warnings
