"""Partition graphs, here or on a server."""

import argparse
from collections.abc import Iterable

from service.client.batch import run_batch
from service.client.dumps import run_with_dumps
from service.client.flags import add_operation_arguments
from service.client.outcomes import Outcome
from service.operations.partition import OPERATION


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_operation_arguments(parser, OPERATION)
    text = "Write the graph after each pass to DIR/NN-PASS.mlir."
    parser.add_argument("--dump-dir", metavar="DIR", help=text)


def run(arguments: argparse.Namespace) -> Iterable[Outcome]:
    return (run_with_dumps if arguments.dump_dir else run_batch)(OPERATION, arguments)
