"""Runs an operation on each input of a command line, and writes the results."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from partitioner.diagnostics import PartitionError, UsageError, quote
from service.client.files import Sources, read_input, write_output
from service.client.flags import chosen_options, files_read
from service.client.outcomes import PROGRAM, Outcome, failure
from service.client.progress import Progress
from service.client.review import as_json, as_sarif
from service.client.runner import Runner
from service.operations import Operation

Run = Callable[[str, Sequence[bytes]], Outcome]
Work = Callable[[Run, str, list[bytes]], Outcome]
"""What a command does around the operation, given the inputs' names and contents."""
Logs = list[tuple[str, Callable[[Sequence[Outcome]], bytes]]]
"""The files that get the diagnostics, each with its encoder."""


class Task(NamedTuple):
    inputs: list[str]
    output: str


def run_batch(
    operation: Operation,
    arguments: argparse.Namespace,
    work: Work = lambda run, source, inputs: run(source, inputs),
) -> Iterator[Outcome]:
    """An input that fails does not stop the others."""
    tasks = _plan(operation, arguments)
    logs = _logs(operation, arguments, tasks)
    outcomes = []
    try:
        for outcome in _run_tasks(operation, arguments, work, tasks):
            outcomes.append(outcome._replace(body=None))
            yield outcome
    except (PartitionError, OSError) as error:
        if not isinstance(error, BrokenPipeError):
            _write_logs(logs, [*outcomes, failure(PROGRAM, error)])
        raise
    _write_logs(logs, outcomes)


def _logs(operation: Operation, arguments: argparse.Namespace, tasks: list[Task]) -> Logs:
    asked = ((arguments.diagnostics_json, as_json), (arguments.diagnostics_sarif, as_sarif))
    logs: Logs = [(name, encode) for name, encode in asked if name]
    if logs:
        sources = Sources(files_read(operation, arguments))
        taken = {_resolved(task.output) for task in tasks}
        fix = "Give the diagnostics a file of their own, or the result one with -o."
        for name, _ in logs:
            sources.protect(name, fix)
            if _resolved(name) in taken:
                raise UsageError("bad-arguments", f"Two outputs would go to {quote(name)}.", fix)
            taken.add(_resolved(name))
    return logs


def _resolved(output: str) -> str:
    return os.path.realpath("/dev/stdout" if output == "-" else output)


def _write_logs(logs: Logs, outcomes: list[Outcome]) -> None:
    for name, encode in logs:
        write_output(name, encode(outcomes))


def _run_tasks(
    operation: Operation, arguments: argparse.Namespace, work: Work, tasks: list[Task]
) -> Iterator[Outcome]:
    progress = Progress(len(tasks))
    runner = Runner(operation, chosen_options(operation, arguments), arguments, progress)
    if arguments.output_dir:
        os.makedirs(arguments.output_dir, exist_ok=True)

    def attempt(task: Task) -> tuple[Task, Outcome]:
        source = ", ".join("<stdin>" if name == "-" else name for name in task.inputs)
        try:
            return task, work(runner.run, source, [read_input(name) for name in task.inputs])
        except Exception as error:
            return task, failure(source, error)

    finished: Iterable[tuple[Task, Outcome]] = map(attempt, tasks)
    if arguments.server and len(tasks) > 1:
        from multiprocessing.pool import ThreadPool  # Its threads do not outlive a Ctrl-C.

        threads = ThreadPool(min(arguments.jobs, len(tasks)))
        finished = threads.imap_unordered(attempt, tasks)
        threads.close()
    with contextlib.closing(progress):
        for task, outcome in finished:
            progress.done += 1
            with progress.paused():
                is_file = len(task.inputs) == 1 and task.inputs != ["-"]
                yield outcome._replace(file=task.inputs[0] if is_file else "")
                yield from _write(task, outcome)


def _write(task: Task, outcome: Outcome) -> Iterator[Outcome]:
    try:
        if outcome.body is not None:
            write_output(task.output, outcome.body)
    except BrokenPipeError:
        raise
    except OSError as error:
        yield failure(task.output, error)


def _plan(operation: Operation, arguments: argparse.Namespace) -> list[Task]:
    names: list[str] = arguments.inputs
    groups = [[name] for name in names] if len(operation.inputs) == 1 else [names]
    if names.count("-") > 1:
        raise UsageError("bad-arguments", "Standard input is given twice.", "Give `-` once.")
    sources = Sources(files_read(operation, arguments))
    if not arguments.output_dir:
        if len(groups) > 1:
            message = "Several inputs cannot share one output."
            raise UsageError("bad-arguments", message, "Name a folder with --output-dir.")
        output = arguments.output
        if output != "-" and (os.path.basename(output) in ("", ".", "..") or os.path.isdir(output)):
            message = f"The output {quote(output)} is a folder."
            raise UsageError("bad-arguments", message, "Give -o the name of a file.")
        sources.protect(output, "Give -o another file.")
        return [Task(groups[0], output)]

    tasks: dict[str, Task] = {}
    for group in groups:
        name = "stdin" if group[0] == "-" else os.path.basename(os.path.abspath(group[0]))
        output = os.path.join(arguments.output_dir, f"{name}.{getattr(arguments, 'format', 'out')}")
        fix = "Rename an input, or use another --output-dir for it."
        sources.protect(output, fix)
        if output in tasks:
            raise UsageError("bad-arguments", f"{quote(output)} would replace another result.", fix)
        tasks[output] = Task(group, output)
    return list(tasks.values())
