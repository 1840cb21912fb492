"""Start the HTTP service."""

import argparse
from collections.abc import Iterable

from service.client.outcomes import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", help="The address to listen on. (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help="0 takes a free port. (default: 8000)")
    parser.add_argument("--workers", type=int, help="Processes. (default: one a usable CPU)")


def run(arguments: argparse.Namespace) -> Iterable[Outcome]:
    from service.serve import serve

    flags = {name: getattr(arguments, name) for name in ("host", "port", "workers")}
    serve({name: value for name, value in flags.items() if value is not None})
    return ()
