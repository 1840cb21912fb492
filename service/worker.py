"""A worker process: takes one job at a time from the socket that is its standard input."""

import contextlib
import gc
import json
import socket
import sys
from typing import Any, BinaryIO

import msgspec

from partitioner.diagnostics import Diagnostic, PartitionError
from partitioner.driver import partition
from partitioner.options import Options
from partitioner.passes.registry import all_passes
from service import problems
from service.faults import internal_error
from service.protocol import READY, SIZES, Answer, Job, preamble

# Proxies commonly refuse a response whose headers pass 4 KB.
_MOST_WARNING_BYTES = 3000


def main() -> None:
    all_passes()  # Imports them, so that no request waits for that.
    gc.disable()
    gc.collect()
    gc.freeze()  # Later collections see only what requests made.
    server = socket.socket(fileno=sys.stdin.fileno())
    with contextlib.suppress(ConnectionError, EOFError), server.makefile("rb") as incoming:
        while True:
            server.sendall(READY)
            _serve_one(server, incoming)
            gc.collect()  # The IR is all cycles. Nobody waits for this: the answer has left.


def _serve_one(server: socket.socket, incoming: BinaryIO) -> None:
    head_size, body_size = SIZES.unpack(_read(incoming, SIZES.size))
    job = msgspec.msgpack.decode(_read(incoming, head_size), type=Job)
    head, body = answer(job, _read(incoming, body_size))
    server.sendall(preamble(head, len(body)))
    server.sendall(body)


def _read(incoming: BinaryIO, size: int) -> bytes:
    data = incoming.read(size)
    if len(data) < size:
        raise EOFError
    return data


def answer(job: Job, data: bytes) -> tuple[Answer, bytes]:
    """The whole HTTP response, so that the server has nothing to encode."""
    options: dict[str, Any] = job.options
    try:
        result = partition(data, Options(**options), job.content_type)
    except PartitionError as error:
        return _refusal(error)
    except Exception as error:
        return _refusal(internal_error(error))
    in_body = options.get("format", Options.format) == "json"
    headers = {} if in_body else warning_headers(result.warnings)
    return Answer(200, result.media_type, headers), result.body


def _refusal(error: PartitionError) -> tuple[Answer, bytes]:
    status = problems.status_of(error)
    return Answer(status, problems.MEDIA_TYPE), problems.encode_problem(status, error.diagnostics)


def warning_headers(warnings: list[Diagnostic]) -> dict[str, str]:
    """The count, and the first warnings that fit, as JSON in printable ASCII."""
    if not warnings:
        return {}
    shown, room = [], _MOST_WARNING_BYTES
    for warning in warnings:
        text = json.dumps(msgspec.to_builtins(warning), separators=(",", ":"))
        room -= len(text) + 1
        if room < 0:
            break
        shown.append(text)
    return {
        "Partitioner-Warning-Count": str(len(warnings)),
        "Partitioner-Warnings": f"[{','.join(shown)}]",
    }
