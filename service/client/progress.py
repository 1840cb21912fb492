"""One line on standard error that says what is going on, if that is a terminal."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

from service.client.terminal import printable

_ERASE = "\r\x1b[K"


class Progress:
    def __init__(self, total: int) -> None:
        self.done, self._total = 0, total
        self._enabled = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._screen = threading.Lock()

    def show(self, source: str, state: str) -> None:
        if self._enabled:
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            line = printable(f"[{self.done}/{self._total}] {state}: {source}")
            with self._screen:
                self._draw(line[: width - 1])

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Clears the line, and keeps it clear while something else is printed."""
        with self._screen:
            self._draw("")
            yield

    def close(self) -> None:
        self._draw("")
        self._enabled = False

    def _draw(self, line: str) -> None:
        if self._enabled:
            print(_ERASE + line, end="", file=sys.stderr, flush=True)
