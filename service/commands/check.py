"""Check that two graphs mean the same."""

import argparse
from collections.abc import Iterable

from service.client.answers import add_question_arguments, ask
from service.client.outcomes import Exit, Outcome
from service.operations.check import OPERATION

_EXITS = {"same": Exit.OK, "differs": Exit.DIFFERS}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_arguments(parser, OPERATION)


def run(arguments: argparse.Namespace) -> Iterable[Outcome]:
    return ask(OPERATION, arguments, lambda answer: _EXITS.get(answer.outcome, Exit.CANNOT_TELL))
