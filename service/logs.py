"""The log: one JSON object a line on standard error, written off the event loop."""

import contextlib
import json
import logging
import os
import queue
import threading
from collections.abc import Iterator
from datetime import UTC, datetime

from service.faults import describe_fault

_MOST_WAITING_LINES = 10_000


class JsonLines(logging.Handler):
    """If nobody reads the log, lines are dropped and the service goes on."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: queue.Queue[bytes] = queue.Queue(_MOST_WAITING_LINES)
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()

    def format(self, record: logging.LogRecord) -> str:
        # Libraries put reprs after the first line. Those, and exceptions' texts, may quote a graph.
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage().partition("\n")[0],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            entry["exception"] = describe_fault(record.exc_info[1])
        return json.dumps(entry)

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(queue.Full):
            self._lines.put_nowait(self.format(record).encode() + b"\n")

    def finish(self) -> None:
        with contextlib.suppress(queue.Full):
            self._lines.put_nowait(b"")
        self._writer.join(1)

    def _write(self) -> None:
        for line in iter(self._lines.get, b""):
            with contextlib.suppress(OSError):
                os.write(2, line)  # Not sys.stderr, whose lock Python needs in order to exit.


@contextlib.contextmanager
def json_logs(level: str) -> Iterator[None]:
    handler = JsonLines()
    logging.basicConfig(
        handlers=[handler], level=max(logging.WARNING, getattr(logging, level.upper()))
    )
    logging.getLogger("service").setLevel(level.upper())
    try:
        yield
    finally:
        handler.finish()
