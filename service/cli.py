"""The command line. A command imports what it needs only when it runs, so that all start fast."""

import argparse
import gc
from collections.abc import Sequence

from partitioner import __version__
from service.client.outcomes import PROGRAM, Exit, failure
from service.client.supervisor import supervise
from service.client.terminal import print_diagnostics, tolerate_broken_stderr
from service.discovery import modules_of


def main(argv: Sequence[str] | None = None) -> int:
    tolerate_broken_stderr()
    arguments = build_parser().parse_args(argv)
    code = Exit.OK
    try:
        if "inputs" in arguments:
            supervise()
        for outcome in arguments.command(arguments):
            print_diagnostics(outcome.source, outcome.diagnostics)
            code = max(code, outcome.code)
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        return Exit.CLOSED_PIPE
    except Exception as error:
        outcome = failure(PROGRAM, error)
        print_diagnostics(outcome.source, outcome.diagnostics)
        return outcome.code
    finally:
        gc.freeze()  # Or Python would take the graph apart, op by op, just before it exits.
    return code


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(PROGRAM, description="Partitions TensorFlow graphs for TPUs.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in modules_of("service.commands"):
        name, summary = module.__name__.rpartition(".")[2], module.__doc__
        # No abbreviations: a script that used one would break when an option is added.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(command=module.run)
        module.add_arguments(command)
    return parser
