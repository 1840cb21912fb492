"""The command line. A command imports what it needs only when it runs, so that all start fast."""

import argparse
import dataclasses
import enum
import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from partitioner import __version__
from partitioner.diagnostics import Diagnostic, InternalError, PartitionError, UsageError
from partitioner.options import Options
from service.faults import internal_error
from service.terminal import print_diagnostics, write_output

PROGRAM = "tpu-partitioner"


class Exit(enum.IntEnum):
    OK = 0
    BAD_GRAPH = 1
    BAD_USAGE = 2
    SYSTEM = 3
    INTERNAL = 4
    INTERRUPTED = 130  # These two are what a shell reports for SIGINT and SIGPIPE.
    CLOSED_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    source = getattr(arguments, "input", PROGRAM)
    try:
        arguments.command(arguments)
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        return Exit.CLOSED_PIPE
    except OSError as error:
        found = Diagnostic("system", "error", f"{error.strerror or error}.", [], "")
        print_diagnostics(str(error.filename or PROGRAM), [found])
        return Exit.SYSTEM
    except UsageError as error:
        print_diagnostics(PROGRAM, error.diagnostics)
        return Exit.BAD_USAGE
    except Exception as error:
        failure = error if isinstance(error, PartitionError) else internal_error(error)
        print_diagnostics(_label(source), failure.diagnostics)
        return Exit.INTERNAL if isinstance(failure, InternalError) else Exit.BAD_GRAPH
    return Exit.OK


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(PROGRAM, description="Partitions TensorFlow graphs for TPUs.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(required=True, metavar="{run,serve}")

    # No abbreviations: a script that used one would break when an option is added.
    run = commands.add_parser("run", help="Partition one graph.", allow_abbrev=False)
    run.set_defaults(command=_run)
    run.add_argument("input", metavar="INPUT", help="The graph's file, or - for standard input.")
    run.add_argument("-o", "--output", default="-", help="The result's file. (default: stdout)")
    for option in dataclasses.fields(Options):
        flag, default = "--" + option.name.replace("_", "-"), option.default
        text = f"{option.metadata['help']} (default: {default!r})".replace("%", "%%")
        if isinstance(default, bool):
            run.add_argument(
                flag, action=argparse.BooleanOptionalAction, default=default, help=text
            )
        else:
            run.add_argument(flag, type=type(default), default=default, help=text)

    serve = commands.add_parser("serve", help="Start the HTTP service.", allow_abbrev=False)
    serve.set_defaults(command=_serve)
    serve.add_argument("--host", help="The address to listen on. (default: 127.0.0.1)")
    serve.add_argument("--port", type=int, help="0 takes a free port. (default: 8000)")
    serve.add_argument("--workers", type=int, help="Processes. (default: one a CPU, at most 4)")
    return parser


def _run(arguments: argparse.Namespace) -> None:
    gc.disable()
    from partitioner.driver import partition

    chosen = {
        option.name: getattr(arguments, option.name) for option in dataclasses.fields(Options)
    }
    data = sys.stdin.buffer.read() if arguments.input == "-" else Path(arguments.input).read_bytes()
    try:
        result = partition(data, Options(**chosen))
    finally:
        gc.freeze()  # Or Python would take the graph apart, op by op, just before it exits.
    print_diagnostics(_label(arguments.input), result.warnings)
    write_output(arguments.output, result.body)


def _serve(arguments: argparse.Namespace) -> None:
    from service.serve import serve

    flags = {name: getattr(arguments, name) for name in ("host", "port", "workers")}
    serve({name: value for name, value in flags.items() if value is not None})


def _label(source: str) -> str:
    return "<stdin>" if source == "-" else source
