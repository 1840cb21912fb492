"""Say what changed in each cluster, and hold the change to budgets."""

import argparse
from collections.abc import Iterable

from service.client.answers import add_question_arguments, ask
from service.client.outcomes import Exit, Outcome
from service.operations.diff import OPERATION


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_arguments(parser, OPERATION)


def run(arguments: argparse.Namespace) -> Iterable[Outcome]:
    return ask(
        OPERATION, arguments, lambda answer: Exit.OVER_BUDGET if answer.over_budget else Exit.OK
    )
