"""For docs/diagnostics.md: what causes each code of a busy service or of the client, and how."""

import contextlib
import io
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

import msgspec

from partitioner import UsageError, __version__
from service.cli import build_parser
from service.compression import encode
from service.pool import Pool
from service.problems import Problem
from tests.service.conftest import running
from tests.service.support import EXAMPLE, PATH, post_head, stop_worker, wait_until


@contextlib.contextmanager
def scripted(*answers):
    """A server that gives these (status, headers, body) in turn, and notes the requests."""
    script, seen = iter(answers), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            seen.append((self.path, self.headers, body))
            status, headers, content = next(script)
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


@contextlib.contextmanager
def closed_port():
    """Ours, so that nothing else can be listening on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def _first(body):
    return msgspec.json.decode(body, type=Problem).diagnostics[0]


def _asked(method="POST", path=PATH, settings=None, prepare=lambda client: None, **request):
    with running(**settings or {}) as client, contextlib.ExitStack() as stack:
        if held := prepare(client):
            stack.enter_context(held)
        return _first(client.request(method, path, **request).content)


def _hang(client):
    stop_worker(client)


def _occupy(client):
    stop_worker(client)
    connection = post_head(client, 1, "Cache-Control: no-store")
    connection.sendall(b" ")
    wait_until(lambda: client.app.state.pool.busy)
    return connection


def _stalled():
    with running(stall_seconds=1) as client, post_head(client, 1) as connection:
        return _first(connection.makefile("rb").read().partition(b"\r\n\r\n")[2])


def _command(*words):
    arguments = build_parser().parse_args(["run", str(EXAMPLE), *words, "--retries", "0"])
    try:
        with (
            mock.patch("service.client.batch.write_output"),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            return next(iter(list(arguments.command(arguments)))).diagnostics[-1]
    except UsageError as error:
        return error.diagnostics[0]


def _answered(status, headers):
    with scripted((status, headers, json.dumps({}).encode())) as (url, _):
        return _command("--server", url, "--format", "mlir")


def _unreachable():
    with closed_port() as url:
        return _command("--server", url)


_ZSTD = {"Content-Encoding": "zstd", "Cache-Control": "no-store"}

EXAMPLES = {
    "time-limit": ("A worker hangs.", lambda: _asked(settings={"max_seconds": 0.5}, prepare=_hang)),
    "memory-limit": (
        "200 MiB of input, for a worker that may use 128 MiB.",
        lambda: _asked(
            settings={"max_memory_bytes": 128 << 20},
            content=encode(bytes(200 << 20), "zstd"),
            headers=_ZSTD,
        ),
    ),
    "queue-full": (
        "Every worker is busy, and the queue is full.",
        lambda: _asked(settings={"queue_size": 0}, prepare=_occupy),
    ),
    "buffers-full": (
        "The bodies of other requests fill `TPU_PARTITIONER_MAX_BUFFERED_BYTES`.",
        lambda: _asked(settings={"max_buffered_bytes": 1}, prepare=_occupy, content=b"{}"),
    ),
    "body-stalled": ("The client stops sending, and stays connected.", _stalled),
    "malformed-encoding": ("An empty body that claims to be zstd.", lambda: _asked(headers=_ZSTD)),
    "bad-form": ("A form with no graph.", lambda: _asked(files={"other": b""})),
    "unknown-result": (
        "`GET /v1/results/KEY` before the graph was sent.",
        lambda: _asked("GET", f"/v1/results/{'0' * 64}"),
    ),
    "shutting-down": (
        "`GET /readyz` after SIGTERM.",
        lambda: _asked(
            "GET", "/readyz", prepare=lambda client: setattr(client.app.state, "draining", True)
        ),
    ),
    "no-workers": (
        "`GET /readyz` while every worker is being replaced.",
        lambda: _asked("GET", "/readyz", prepare=lambda _: mock.patch.object(Pool, "alive", 0)),
    ),
    "bad-arguments": ("`tpu-partitioner run a.json b.json`", lambda: _command("b.json")),
    "no-answer": ("Nothing listens at `--server`.", _unreachable),
    "foreign-answer": ("Another program listens at `--server`.", lambda: _answered(200, {})),
    "version-mismatch": (
        "The service is of another release.",
        lambda: _answered(200, {"Partitioner-Version": "0.0.1"}),
    ),
    "more-warnings": (
        "`--server` and `--format mlir`, with more warnings than fit in a header.",
        lambda: _answered(
            200, {"Partitioner-Version": __version__, "Partitioner-Warning-Count": 9}
        ),
    ),
}
