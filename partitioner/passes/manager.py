"""Runs passes: skips those that have nothing to do, times them, and drops stale analyses."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import ClassVar

from partitioner.check.coverage import TURNED_OFF, Coverage
from partitioner.check.lowered.lowering import CalleeListings
from partitioner.check.watcher import Watcher
from partitioner.diagnostics import GraphError, InternalError
from partitioner.ir import Module
from partitioner.ir.module import MODULE
from partitioner.ops.verify import verify
from partitioner.passes.base import Context, Pass
from partitioner.passes.deferred import DeferredCallees
from partitioner.passes.stages import lowering_stage


class PassManager:
    verify_each: ClassVar[bool] = False
    """Whether to verify after each pass that ran, not only after the last. The tests set it."""

    def __init__(self, context: Context, seconds: dict[str, float]) -> None:
        """`seconds` gains the time of each pass, of the check and of verifying."""
        self._context = context
        self._seconds = seconds

    def run(self, module: Module, passes: Sequence[Pass], defers: bool = False) -> Coverage:
        """Runs the passes on a verified module, and checks and verifies what they leave.

        With `defers`, the callees of TPUPartitionedCalls are checked and come back unchanged.
        """
        if passes and (nested := module.body.find(MODULE)):
            message = "The module holds another module, and passes work on the functions of one."
            raise GraphError("nested-module", message, "Send each module on its own.", *nested)
        context, names = self._context, [each.name for each in passes]
        is_told_pure = any(getattr(each, "hoist_unknown_ops", False) for each in passes)
        stage = lowering_stage(passes, context)
        watcher = Watcher(names, is_told_pure, stage) if context.options.check else None
        callees = CalleeListings(module) if watcher and defers and passes else None
        deferred = None
        for index, each in enumerate(passes):
            if deferred is None:
                context.show(module, each.name)
            else:
                deferred.show(context, each.name)
            if defers and deferred is None:
                deferred = DeferredCallees(module)
                deferred.check(passes, context)
            if watcher and each.has_work(module):
                with timed(self._seconds, "check"):
                    watcher.before(index, module)
            with timed(self._seconds, each.name):
                has_run = each.apply(module, context)
            if has_run and self.verify_each:
                self._verify(module, f"The pass {each.name}")
            if watcher and has_run:
                with timed(self._seconds, "check"):
                    watcher.after(index, module, context.expansions)
            context.expansions.clear()
        coverage = Coverage(not_checked=names, reason=TURNED_OFF)
        if watcher:
            with timed(self._seconds, "check"):
                coverage = watcher.finish(module)
        if deferred is not None:
            deferred.restore()
            context.rewriter.analyses.invalidate()
        if watcher and callees:
            watcher.confirm(callees, module)
        context.show(module, "")
        if passes:
            self._verify(module, "The passes")
        return coverage

    def _verify(self, module: Module, culprit: str) -> None:
        try:
            with timed(self._seconds, "verify"):
                verify(module)
        except GraphError as error:
            message = f"{culprit} made an invalid graph, which is an internal error: {error}"
            raise InternalError("internal", message, "Please report it, with the graph.") from error


@contextlib.contextmanager
def timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] = seconds.get(stage, 0) + time.perf_counter() - start
