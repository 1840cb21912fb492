"""For the commands whose answer is JSON with a `text`, which is what they print."""

import argparse
from collections.abc import Callable, Iterable

import msgspec

from partitioner.diagnostics import Diagnostic
from service.client.batch import Run, run_batch
from service.client.flags import add_operation_arguments
from service.client.outcomes import Exit, Outcome
from service.client.terminal import printable
from service.operations import Operation


class Answer(msgspec.Struct):
    """The fields that any of those commands looks at."""

    text: str
    diagnostics: list[Diagnostic] = []
    outcome: str = ""
    over_budget: list[str] = []


def add_question_arguments(
    parser: argparse.ArgumentParser, operation: Operation, positional: tuple[str, ...] = ()
) -> None:
    add_operation_arguments(parser, operation, many=False, positional=positional)
    parser.add_argument("--json", action="store_true", help="Print the whole answer as JSON.")


def ask(
    operation: Operation,
    arguments: argparse.Namespace,
    exit_code: Callable[[Answer], Exit] = lambda answer: Exit.OK,
) -> Iterable[Outcome]:
    def work(run: Run, source: str, inputs: list[bytes]) -> Outcome:
        outcome = run(source, inputs)
        if outcome.body is None:
            return outcome
        answer = msgspec.json.decode(outcome.body, type=Answer)
        text = "".join(f"{printable(line)}\n" for line in answer.text.split("\n"))
        body = outcome.body if arguments.json else text.encode()
        return Outcome(source, exit_code(answer), outcome.diagnostics + answer.diagnostics, body)

    return run_batch(operation, arguments, work)
