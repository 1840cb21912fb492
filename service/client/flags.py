"""The flags of a command that runs an operation."""

import argparse
import dataclasses
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from partitioner.diagnostics import UsageError
from service import PREFIX
from service.operations import Operation, OptionValues


def add_operation_arguments(
    parser: argparse.ArgumentParser,
    operation: Operation,
    many: bool = True,
    positional: tuple[str, ...] = (),
) -> None:
    """`many` allows a batch of inputs. The options in `positional` follow the inputs."""
    add = parser.add_argument
    count = len(operation.inputs)
    text = "A file, a SavedModel's folder, or - for standard input."
    add("inputs", metavar="INPUT", nargs="+" if many and count == 1 else count, help=text)
    output = parser.add_mutually_exclusive_group().add_argument
    output("-o", "--output", default="-", help="The result's file. (default: stdout)")
    if many:
        output("--output-dir", metavar="DIR", help="Write each result to DIR/INPUT.FORMAT.")
    parser.set_defaults(output_dir=None)
    add("--diagnostics-json", metavar="FILE", help="Also write the diagnostics there, as JSON.")
    add("--diagnostics-sarif", metavar="FILE", help="The same as SARIF 2.1.0, for code review.")
    for option in dataclasses.fields(operation.options):
        flag, default = "--" + option.name.replace("_", "-"), option.default
        text = f"{option.metadata['help']} (default: {default!r})".replace("%", "%%")
        if option.name in positional:
            add(option.name, metavar=option.name.upper(), help=option.metadata["help"])
        elif isinstance(default, bool):
            add(flag, action=argparse.BooleanOptionalAction, default=default, help=text)
        else:
            metavar = "FILE" if option.metadata.get("file") else None
            metavar = "VALUE|FILE" if option.metadata.get("inline") else metavar
            add(flag, type=type(default), default=default, metavar=metavar, help=text)

    add = parser.add_argument_group("on a server").add_argument
    add(
        "--server",
        metavar="URL",
        default=os.environ.get(PREFIX + "SERVER", ""),
        help=f"The service to use. (default: ${PREFIX}SERVER, or run here)",
    )
    add(
        "--token-file",
        metavar="FILE",
        type=Path,
        default=os.environ.get(PREFIX + "TOKEN_FILE") or None,
        help=f"Holds the token. (default: ${PREFIX}TOKEN_FILE, or the token in ${PREFIX}TOKEN)",
    )
    add("--fallback", action="store_true", help="Run here if the service cannot do the work.")
    add("--no-cache", action="store_true", help="Neither read nor fill the service's cache.")
    add("--retries", type=_at_least(0), default=5, help="After the first try. (default: 5)")
    add("--timeout", type=_at_least(1), default=300, help="Seconds of silence. (default: 300)")
    add("--jobs", type=_at_least(1), default=4, help="Inputs to send at once. (default: 4)")


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= 1_000_000:
            raise argparse.ArgumentTypeError(f"must be from {least} to 1000000")
        return int(text)

    return number


def chosen_options(operation: Operation, arguments: argparse.Namespace) -> OptionValues:
    """Every option's value. One that is a file has the file's text: no server is sent a path."""
    chosen = {}
    for option in dataclasses.fields(operation.options):
        value = getattr(arguments, option.name)
        if _is_path(option, value):
            from service.forms import option_text

            value = option_text(option.name, Path(value).read_bytes())
        elif isinstance(value, str) and value.encode(errors="replace").decode() != value:
            raise UsageError(
                "bad-option", f"The value of `{option.name}` is not text.", "Use UTF-8."
            )
        chosen[option.name] = value
    return chosen


def files_read(operation: Operation, arguments: argparse.Namespace) -> list[str]:
    """The inputs, the options' files and the token's."""
    given = [
        (each, getattr(arguments, each.name)) for each in dataclasses.fields(operation.options)
    ]
    names = [*arguments.inputs, *(value for option, value in given if _is_path(option, value))]
    return [*names, str(arguments.token_file)] if arguments.token_file else names


def _is_path(option: dataclasses.Field[Any], value: Any) -> bool:
    """The spelling alone decides, so that a command means the same in every folder."""
    if not value or not option.metadata.get("file"):
        return False
    inline = option.metadata.get("inline")
    return not (inline and re.match(inline, value))
