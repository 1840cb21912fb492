"""A worker process: takes one job at a time from the socket that is its standard input."""

import contextlib
import gc
import json
import os
import resource
import signal
import socket
import sys
from pathlib import Path
from typing import BinaryIO

import msgspec

import partitioner.driver  # noqa: F401  So that no request waits for it.
from partitioner.diagnostics import Diagnostic, PartitionError, TooLargeError
from partitioner.ir.teardown import unlink
from partitioner.json_bytes import encode_json
from partitioner.lazy import ml_dtypes, np
from partitioner.passes.registry import all_passes
from service import PREFIX, problems
from service.compression import IDENTITY, decode
from service.crashes import pause_on_crash, reached_memory_limit
from service.faults import internal_error
from service.forms import split_body
from service.operations import Input, all_operations
from service.protocol import OUT_OF_MEMORY, READY, SIZES, Answer, Bounds, Job, preamble

# Proxies commonly refuse a response whose headers pass 4 KB.
_MOST_WARNING_BYTES = 3000
_STAGES = ("read", "verify", "check", "write")
_ORPHAN_SECONDS = 5


def main(encoded_bounds: str) -> None:
    bounds = msgspec.json.decode(encoded_bounds, type=Bounds)
    # A supervisor may signal the server's whole group, and the server needs us while it drains.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    memory_bytes = bounds.memory_bytes + _load_numpy()
    all_passes()  # Imports them, so that no request waits for that.
    all_operations()
    pause_on_crash()
    gc.disable()
    gc.collect()
    gc.freeze()  # Later collections see only what requests made.
    _limit_memory(memory_bytes)
    retire_at = (_address_space() * 3 + memory_bytes) // 4
    server = socket.socket(fileno=sys.stdin.fileno())
    try:
        with contextlib.suppress(ConnectionError, EOFError), server.makefile("rb") as incoming:
            while True:
                server.sendall(READY)
                _serve_one(server, incoming, bounds)
                _free_request()
                # What one job left must not fail the next, nor its peak be blamed for a crash.
                if _address_space() > retire_at or reached_memory_limit(os.getpid()):
                    os._exit(0)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


def _free_request() -> None:
    """The answer has left, but the next job waits for this. No IR outlives its request."""
    unlink(gc.get_objects())  # What was frozen is not among them.
    gc.collect()


def _load_numpy() -> int:
    """Returns the address space that it took, which is mostly reserved and never touched.

    Loaded in a request, under the limit, OpenBLAS would end the process if it found no room.
    """
    os.environ["OPENBLAS_NUM_THREADS"] = (
        "1"  # Each thread reserves a buffer, and no fold needs one.
    )
    before = _address_space()
    np.dtype(ml_dtypes.bfloat16)
    return _address_space() - before


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":
        _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        size = size if ceiling == resource.RLIM_INFINITY else min(size, ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (size, ceiling))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would hold a user's graph.


def _address_space() -> int:
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()


def _serve_one(server: socket.socket, incoming: BinaryIO, bounds: Bounds) -> None:
    head_size, body_size = SIZES.unpack(_read(incoming, SIZES.size))
    # The server enforces the time limit. This ends a hung worker whose server was killed.
    signal.alarm(int(bounds.seconds) + _ORPHAN_SECONDS)
    job = msgspec.msgpack.decode(_read(incoming, head_size), type=Job)
    head, body = answer(job, _read(incoming, body_size), bounds)
    signal.alarm(0)  # The server may have no room for the answer yet.
    server.sendall(preamble(head, len(body)))
    server.sendall(body)


def _read(incoming: BinaryIO, size: int) -> bytes:
    data = incoming.read(size)
    if len(data) < size:
        raise EOFError
    return data


def answer(job: Job, data: bytes, bounds: Bounds) -> tuple[Answer, bytes]:
    """The whole HTTP response, so that the server has nothing to encode."""
    operation = all_operations()[job.operation]
    try:
        if job.encoding != IDENTITY:
            data = b"".join(decode([data], job.encoding, bounds.body_bytes))
        body = Input(data, job.content_type)
        inputs, options = split_body(operation, job.options, body, job.parameters)
        result = operation.run(inputs, operation.options(**options), bounds.limits)
    except PartitionError as error:
        return _refusal(error)
    except MemoryError:
        raise
    except Exception as error:
        if reached_memory_limit(os.getpid()):  # Compiled code may raise another in its place.
            raise MemoryError from None
        return _refusal(internal_error(error))
    if len(result.body) > bounds.answer_bytes:
        message = f"The answer is over {bounds.answer_bytes:,} bytes."
        fix = f"Raise {PREFIX}MAX_ANSWER_BYTES on the service, or use `tpu-partitioner run`."
        return _refusal(TooLargeError("body-too-large", message, fix))
    headers = {} if options.get("format") == "json" else warning_headers(result.warnings)
    seconds: dict[str, float] = {}
    for name, spent in result.seconds.items():
        stage = name if name in _STAGES else "passes"  # One for each pass would fill the header.
        seconds[stage] = seconds.get(stage, 0) + spent
    return Answer(200, result.media_type, headers, seconds), result.body


def _refusal(error: PartitionError) -> tuple[Answer, bytes]:
    problem = problems.problem_of(error)
    return Answer(problem.status, problems.MEDIA_TYPE), encode_json(problem)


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
