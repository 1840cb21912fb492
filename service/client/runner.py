"""Decides where one input is worked on."""

import argparse
import gc
import threading
from collections.abc import Sequence

import msgspec

from partitioner.limits import Limits
from service.client.outcomes import Exit, Outcome, failure
from service.client.progress import Progress
from service.operations import Input, Operation, OptionValues

# The service's limits, which a local run does not have.
_LIMIT_CODES = ("body-too-large", "memory-limit", "too-large", "too-many-ops")


class Runner:
    def __init__(
        self,
        operation: Operation,
        options: OptionValues,
        arguments: argparse.Namespace,
        progress: Progress,
    ) -> None:
        self._operation, self._options, self._progress = operation, options, progress
        self._fallback: bool = arguments.fallback
        self._one_at_a_time = threading.Lock()
        self._has_garbage = False
        self._remote = None
        if arguments.server:
            from service.client.remote import Remote

            self._remote = Remote(operation, options, arguments, progress)

    def run(self, source: str, inputs: Sequence[bytes]) -> Outcome:
        if self._remote is None:
            return self._run_here(source, inputs)
        refused = self._remote.run(source, inputs)
        if refused.code == Exit.OK or not self._fallback:
            return refused
        cause = refused.diagnostics[0]
        if refused.code != Exit.UNAVAILABLE and cause.code not in _LIMIT_CODES:
            return refused
        message = f"{cause.message} Running here instead."
        note = msgspec.structs.replace(cause, severity="warning", message=message, fix="")
        outcome = self._run_here(source, inputs)
        return outcome._replace(diagnostics=[note, *outcome.diagnostics])

    def _run_here(self, source: str, inputs: Sequence[bytes]) -> Outcome:
        with self._one_at_a_time:
            self._progress.show(source, "working")
            gc.disable()  # A graph is freed before the next one, and so the last one never is.
            if self._has_garbage:
                gc.collect()
            self._has_garbage = True
            options = self._operation.options(**self._options)
            try:
                result = self._operation.run([Input(data) for data in inputs], options, Limits())
            except Exception as error:
                return failure(source, error)
        return Outcome(source, Exit.OK, result.warnings, result.body)
