"""Say where a node of a graph goes, and why."""

import argparse
from collections.abc import Iterable

from service.client.answers import add_question_arguments, ask
from service.client.outcomes import Outcome
from service.operations.explain import OPERATION


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_question_arguments(parser, OPERATION, positional=("node",))


def run(arguments: argparse.Namespace) -> Iterable[Outcome]:
    return ask(OPERATION, arguments)
