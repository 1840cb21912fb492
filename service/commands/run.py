"""Partition graphs, here or on a server."""

import argparse
from collections.abc import Iterable

from service.client.batch import run_batch
from service.client.flags import add_operation_arguments
from service.client.outcomes import Outcome
from service.operations.partition import OPERATION


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_operation_arguments(parser, OPERATION)


def run(arguments: argparse.Namespace) -> Iterable[Outcome]:
    return run_batch(OPERATION, arguments)
