"""How the command line writes diagnostics."""

import contextlib
import io
import os
import sys
from collections.abc import Iterable
from typing import Any

from partitioner.diagnostics import Diagnostic


def print_diagnostics(source: str, diagnostics: Iterable[Diagnostic]) -> None:
    """As a compiler does, so that editors and build logs can link to the place."""
    for each in diagnostics:
        where = f"{source}:{each.place}" if each.place and str(each.place) else source
        lines = [f"{each.source or where}: {each.severity}: {each.message} [{each.code}]"]
        if each.source:
            lines.append(f"  in: {where}")
        if each.nodes:
            lines.append(f"  nodes: {', '.join(each.nodes)}")
        if each.fix:
            lines.append(f"  fix: {each.fix}")
        print(*map(printable, lines), sep="\n", file=sys.stderr)


def printable(line: str) -> str:
    """A node's name must not be able to steer the terminal or to forge a line."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in line)


class _Lossy(io.FileIO):
    def write(self, data: Any) -> int:
        with contextlib.suppress(OSError):
            return super().write(data) or len(data)
        return len(data)


def tolerate_broken_stderr() -> None:
    """From here on, what standard error cannot take is dropped, and the work goes on."""
    if sys.stderr is not sys.__stderr__:
        return
    if sys.stderr is None:  # Closed: the next file to be opened would take its number.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.set_inheritable(2, True)
    # A copy, since a supervised command gives number 2 to its supervisor.
    stream = io.BufferedWriter(_Lossy(os.dup(2), "w"))
    encoding = getattr(sys.stderr, "encoding", None)
    sys.stderr = io.TextIOWrapper(stream, encoding, "backslashreplace", line_buffering=True)
