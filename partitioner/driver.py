"""One request from bytes to bytes: read, verify, run and check the passes, verify, write."""

import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import msgspec

from partitioner.check.coverage import Coverage
from partitioner.check.pairs import Verdict, check_pair
from partitioner.diagnostics import (
    NO_LOCATION,
    Diagnostic,
    Finding,
    GraphError,
    PartitionError,
    UsageError,
    quote,
)
from partitioner.formats.detect import read_module
from partitioner.formats.json_graph.schema import Graph
from partitioner.formats.json_graph.writer import write_json
from partitioner.formats.outputs import OUTPUTS, PICTURES
from partitioner.ir import Module
from partitioner.json_bytes import encode_json
from partitioner.limits import Limits
from partitioner.ops.verify import verify
from partitioner.options import Options
from partitioner.passes.base import Context, Observer
from partitioner.passes.deferred import lowers
from partitioner.passes.flattening import (
    has_flat_deferred_callees,
    passes_to_flatten,
    refuse_initializers,
)
from partitioner.passes.manager import PassManager, timed
from partitioner.passes.registry import parse_pipeline, unused_options
from partitioner.passes.witness import check_lowered, is_flat, is_lowering
from partitioner.report import Report, Reporter
from partitioner.report.dumps import Dump, Dumper
from partitioner.rewrite.growth import refuse_repeats

MEDIA_TYPES = {name: each.media_type for name, each in OUTPUTS.items()}


class Response(msgspec.Struct, omit_defaults=True):
    """The answer in the format `json`."""

    graph: Graph
    report: Report
    diagnostics: list[Diagnostic]
    dumps: list[Dump] = []


@dataclass(frozen=True)
class Run:
    """What the passes left, from which an answer is written."""

    module: Module
    context: Context
    coverage: Coverage
    warnings: list[Diagnostic]


@dataclass(frozen=True)
class Result:
    body: bytes
    """The same for the same input and options, in any process."""
    media_type: str
    warnings: list[Diagnostic]
    seconds: dict[str, float]
    """The time that each stage took."""


def partition(
    data: bytes,
    options: Options | None = None,
    content_type: str = "",
    limits: Limits | None = None,
) -> Result:
    """Raises a `PartitionError` for any input or option that gets no graph."""
    options = options or Options()
    reporter, dumper = Reporter(options), Dumper()
    observers: list[Observer] = [reporter] if options.format == "json" else []
    if options.dump:
        if options.format != "json":
            message = "Only an answer in the format `json` can hold dumps."
            raise UsageError("bad-option", message, "Use that format, or --dump-dir.")
        observers.append(dumper)
    if options.format in PICTURES:
        return draw(data, options, content_type, limits)

    def write(run: Run) -> bytes:
        if (output := OUTPUTS[options.format]).writer:
            return output.write(run.module)
        report = reporter.report(run.module, run.context, run.coverage)
        response = Response(write_json(run.module), report, run.warnings, dumper.dumps)
        return encode_json(response)

    return process(data, options, content_type, limits, write, observers, writes_graph=True)


def draw(
    data: bytes,
    options: Options,
    content_type: str = "",
    limits: Limits | None = None,
    even_if_refused: bool = False,
) -> Result:
    """The picture as `dot` or `html`, or as `json` the data that the page shows."""
    from partitioner.picture.painter import Painter  # Other requests should not wait for it.

    painter = Painter(options.pipeline, options.format)

    def write(run: Run) -> bytes:
        return painter.paint(run.module, run.context)

    try:
        return process(
            data, options, content_type, limits, write, [painter], on_read=painter.see_input
        )
    except GraphError as error:
        if not even_if_refused or painter.before is None:
            raise
        return Result(painter.paint_refusal(error.findings), MEDIA_TYPES[options.format], [], {})


def process(
    data: bytes,
    options: Options,
    content_type: str,
    limits: Limits | None,
    write: Callable[[Run], bytes],
    observers: Sequence[Observer] = (),
    is_done: Callable[[Module], bool] = lambda module: False,
    on_read: Callable[[Module], None] = lambda module: None,
    writes_graph: bool = False,
) -> Result:
    """Any request that runs a pipeline. The passes skip a graph for which `is_done` holds."""
    passes = parse_pipeline(options.pipeline)
    if options.format not in MEDIA_TYPES:
        fix = f"Choose one of {', '.join(MEDIA_TYPES)}."
        raise UsageError("bad-option", f"There is no format {quote(options.format)}.", fix)
    context = Context(options, unused_options(passes, options), observers=list(observers))
    seconds: dict[str, float] = {}
    with _collector_paused():
        with timed(seconds, "read"):
            module = read_module(data, content_type, options, limits or Limits(), context.warnings)
        on_read(module)
        try:
            with timed(seconds, "verify"):
                verify(module)
            needs_flat = OUTPUTS[options.format].needs_flat_graphs
            passes = [] if is_done(module) else passes
            manager = PassManager(context, seconds)
            coverage = manager.run(module, passes, needs_flat or lowers(passes))
            if coverage.gave_up:
                context.warnings.append(_not_verified(coverage.reason))
            if needs_flat:
                defers = has_flat_deferred_callees(module)
                flattening = manager.run(module, passes_to_flatten(module), defers)
                if flattening.gave_up and not coverage.gave_up:
                    context.warnings.append(_not_verified(flattening.reason))
                refuse_initializers(module)
            if options.warnings_as_errors and context.warnings:
                findings, context.warnings = context.warnings, []
                for finding in findings:
                    finding.diagnostic.severity = "error"
                raise GraphError.of(findings)
            if writes_graph:
                refuse_repeats([module.body], len(data), OUTPUTS[options.format].has_aliases)
            warnings = _locate(context.warnings, module)
            with timed(seconds, "write"):
                body = write(Run(module, context, coverage, warnings))
        except PartitionError as error:
            error.findings += context.warnings
            _locate(error.findings, module)
            raise
    return Result(body, MEDIA_TYPES[options.format], warnings, seconds)


def check(
    before: bytes,
    after: bytes,
    content_types: tuple[str, str] = ("", ""),
    limits: Limits | None = None,
    unknown_ops_are_pure: bool = False,
) -> Verdict:
    """Whether `after` means what `before` means. Raises a `PartitionError` if either is invalid."""
    with _collector_paused():
        old = _read_valid(before, content_types[0], limits, "first")
        new = _read_valid(after, content_types[1], limits, "second")
        verdict = None if is_lowering(old, new) else check_pair(old, new, unknown_ops_are_pure)
        if verdict is not None and (verdict.outcome == "same" or not is_flat(new)):
            return verdict

        def read_again(options: Options) -> Module:
            return read_module(after, content_types[1], options, limits or Limits(), [])

        lowered = check_lowered(old, new, read_again)
        return lowered if verdict is None or lowered.outcome == "same" else verdict


def _read_valid(data: bytes, content_type: str, limits: Limits | None, which: str) -> Module:
    module = None
    try:
        module = read_module(data, content_type, Options(), limits or Limits(), [])
        verify(module)
    except PartitionError as error:
        for diagnostic in _locate(error.findings, module) if module else error.diagnostics:
            diagnostic.message = f"In the {which} graph: {diagnostic.message}"
        raise
    return module


def _not_verified(reason: str) -> Finding:
    message = f"The check gave up, so the answer is not verified: {reason}."
    fix = "Run both graphs and compare the numbers, or set `check=false` to go without the check."
    return Finding("not-verified", message, fix, (), "warning")


def _locate(findings: Sequence[Finding], module: Module) -> list[Diagnostic]:
    for finding in findings:
        if finding.diagnostic.place is None and finding.source_location != NO_LOCATION:
            finding.diagnostic.place = module.locate(finding.source_location)
        finding.find_source(module.line_of)
    return [finding.diagnostic for finding in findings]


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """The IR is all cycles, and all alive: collecting during a request would triple its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
