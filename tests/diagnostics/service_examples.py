"""The diagnostics that come from the service or the command, and not from a graph."""

import asyncio
import contextlib
import functools
import io
import json
import os
from importlib.resources import files
from unittest import mock

import msgspec
from starlette.requests import ClientDisconnect

from partitioner import __version__
from partitioner.diagnostics import UsageError
from partitioner.passes.registry import all_passes
from service import cli
from service.app import create_app
from service.cli import build_parser
from service.compression import encode
from service.pool import Pool, WorkerLostError
from service.problems import Problem
from service.serve import load_settings
from service.settings import Settings
from tests.service.conftest import running
from tests.service.fake_servers import closed_port, scripted
from tests.service.support import EXAMPLE, PATH, post_head, stop_worker, wait_until
from tests.support import refusal

_EXAMPLE = files("service").joinpath("example.json")


def _first(body):
    return msgspec.json.decode(body, type=Problem).diagnostics[0]


def _request(method="POST", path=PATH, settings=None, prepare=lambda client: None, **request):
    with running(**settings or {}) as client, contextlib.ExitStack() as stack:
        if held := prepare(client):
            stack.enter_context(held)
        return _first(client.request(method, path, **request).content)


class _Plain:
    """A request that needs no settings and harms no worker, so one service answers them all."""

    def __init__(self, method="POST", path=PATH, **request):
        self.request = {"method": method, "url": path, **request}

    def __call__(self):
        return _plain_answers()[self]


@functools.cache
def _plain_answers():
    plain = [each for _, each in EXAMPLES.values() if isinstance(each, _Plain)]
    with running() as client:
        return {each: _first(client.request(**each.request).content) for each in plain}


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


def _client_command(*words):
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
        return _client_command("--server", url, "--format", "mlir")


def _unreachable():
    with closed_port() as url:
        return _client_command("--server", url)


_ZSTD = {"Content-Encoding": "zstd", "Cache-Control": "no-store"}


def _handled(kind, error=None):
    """The service's answer to an exception that no small request can cause."""
    handler = create_app(Settings()).exception_handlers[kind]
    return _first(asyncio.run(handler(None, error or kind())).body)


def _fault():
    try:
        exec(compile("{}[0]", "some_pass.py", "exec"))
    except KeyError as error:
        return _handled(Exception, error)


def _settings(**flags):
    try:
        with mock.patch.dict(os.environ, clear=True):
            load_settings(flags)
    except UsageError as error:
        return error.diagnostics[0]


def _faulty_pass():
    def reverse_inputs(_, module, context):
        for op in module.body.find("tf.Sub"):
            op.set_operands(op.operands[::-1])

    source = """func.func @main(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
      %z = "tf.Sub"(%x, %y) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      return %z : tensor<f32>
    }"""
    name = "tf-replicate-invariant-op-hoisting"
    with mock.patch.multiple(all_passes()[name], run=reverse_inputs, anchors=()):
        return refusal(source, name)


def _command(*arguments):
    with mock.patch.object(cli, "print_diagnostics") as printed, mock.patch.object(cli, "gc"):
        cli.main(arguments)
    return printed.call_args.args[1][0]


_COMPILED = b"""func.func @main() {
  %status, %program = "tf._TPUCompileMlir"() {metadata = "", mlir_module = ""}
    : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  return
}"""

EXAMPLES = {
    "unknown-node": (
        "`tpu-partitioner explain service/example.json mtea`",
        _Plain("POST", "/v1/explain?node=mtea", content=_EXAMPLE.read_bytes()),
    ),
    "already-compiled": (
        "`tpu-partitioner diff` on the MLIR that the pipeline `runtime` gives.",
        _Plain("POST", "/v1/diff", files={"old": _COMPILED, "new": _COMPILED}),
    ),
    "not-found": ("`GET /partition`", _Plain("GET", "/partition")),
    "method-not-allowed": (f"`GET {PATH}`", _Plain("GET", PATH)),
    "unauthorized": (
        "A request with no token, to a service that has one.",
        lambda: _request("POST", PATH, {"token": "secret"}),
    ),
    "unknown-option": (
        f"`POST {PATH}?pipline=none`",
        _Plain("POST", f"{PATH}?pipline=none"),
    ),
    "body-too-large": (
        "A body of 11 bytes, with `TPU_PARTITIONER_MAX_BODY_BYTES=10`.",
        lambda: _request("POST", PATH, {"max_body_bytes": 10}, content=b" " * 11),
    ),
    "unknown-content-encoding": (
        "A request with `Content-Encoding: br`.",
        _Plain("POST", PATH, headers={"Content-Encoding": "br"}),
    ),
    "incomplete-body": ("The client hangs up in mid-body.", lambda: _handled(ClientDisconnect)),
    "worker-lost": ("The system kills a busy worker.", lambda: _handled(WorkerLostError)),
    "out-of-memory": ("An allocation fails.", lambda: _handled(Exception, MemoryError())),
    "internal": ("A pass raises an exception that nobody expected.", _fault),
    "check-failed": ("A pass changes what a graph means.", _faulty_pass),
    "bad-setting": ("`tpu-partitioner serve --workers 0`", lambda: _settings(workers=0)),
    "no-access-control": (
        "`tpu-partitioner serve --host 0.0.0.0`",
        lambda: _settings(host="0.0.0.0"),
    ),
    "system": ("`tpu-partitioner run missing.json`", lambda: _command("run", "missing.json")),
    "time-limit": (
        "A worker hangs.",
        lambda: _request(settings={"max_seconds": 0.5}, prepare=_hang),
    ),
    "memory-limit": (
        "200 MiB of input, for a worker that may use 128 MiB.",
        lambda: _request(
            settings={"max_memory_bytes": 128 << 20},
            content=encode(bytes(200 << 20), "zstd"),
            headers=_ZSTD,
        ),
    ),
    "queue-full": (
        "Every worker is busy, and the queue is full.",
        lambda: _request(settings={"queue_size": 0}, prepare=_occupy),
    ),
    "buffers-full": (
        "The bodies of other requests fill `TPU_PARTITIONER_MAX_BUFFERED_BYTES`.",
        lambda: _request(settings={"max_buffered_bytes": 1}, prepare=_occupy, content=b"{}"),
    ),
    "body-stalled": ("The client stops sending, and stays connected.", _stalled),
    "malformed-encoding": (
        "An empty body that claims to be zstd.",
        _Plain(headers=_ZSTD),
    ),
    "bad-form": ("A form with no graph.", _Plain(files={"other": b""})),
    "unknown-result": (
        "`GET /v1/results/KEY` before the graph was sent.",
        _Plain("GET", f"/v1/results/{'0' * 64}"),
    ),
    "shutting-down": (
        "`GET /readyz` after SIGTERM.",
        lambda: _request(
            "GET", "/readyz", prepare=lambda client: setattr(client.app.state, "draining", True)
        ),
    ),
    "no-workers": (
        "`GET /readyz` while every worker is being replaced.",
        lambda: _request("GET", "/readyz", prepare=lambda _: mock.patch.object(Pool, "alive", 0)),
    ),
    "bad-arguments": ("`tpu-partitioner run a.json b.json`", lambda: _client_command("b.json")),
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
"""For each code: what causes it, and a function that does so and returns the diagnostic."""


@functools.cache
def provoke(code):
    return EXAMPLES[code][1]()
