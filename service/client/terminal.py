"""How the command line writes results and diagnostics."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from partitioner.diagnostics import Diagnostic


def print_diagnostics(source: str, diagnostics: Iterable[Diagnostic]) -> None:
    """As a compiler does, so that editors and build logs can link to the place."""
    for each in diagnostics:
        where = f"{source}:{each.place}" if each.place and str(each.place) else source
        lines = [f"{where}: {each.severity}: {each.message} [{each.code}]"]
        if each.nodes:
            lines.append(f"  nodes: {', '.join(each.nodes)}")
        if each.fix:
            lines.append(f"  fix: {each.fix}")
        print(*map(printable, lines), sep="\n", file=sys.stderr)


def printable(line: str) -> str:
    """A node's name must not be able to steer the terminal or to forge a line."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in line)


def write_output(name: str, body: bytes) -> None:
    """`-` is standard output. A file ends up either whole or as it was."""
    if name == "-":
        # Not sys.stdout, which after a failed write would fail again when Python exits.
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            output.write(body)
    elif os.path.exists(name) and not os.path.isfile(name):
        Path(name).write_bytes(body)  # A rename would destroy a device or a pipe.
    else:
        try:
            _replace(Path(os.path.realpath(name)), body)
        except OSError as error:
            raise OSError(error.errno, error.strerror, name) from error


def _replace(target: Path, body: bytes) -> None:
    draft = target.with_name(f".tpu-partitioner-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as output:
            if target.exists():
                shutil.copymode(target, draft)
            output.write(body)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
