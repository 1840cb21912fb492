"""The diagnostics that come from the service or the command, and not from a graph."""

import asyncio
import os
from importlib.resources import files
from unittest import mock

import msgspec
from starlette.requests import ClientDisconnect

from partitioner.diagnostics import UsageError
from partitioner.passes.registry import all_passes
from service import cli
from service.app import create_app
from service.pool import WorkerLostError
from service.problems import Problem
from service.serve import load_settings
from service.settings import Settings
from tests.service.conftest import running
from tests.support import refusal

PATH = "/v1/partition"
_EXAMPLE = files("service").joinpath("example.json")


def _first(body):
    return msgspec.json.decode(body, type=Problem).diagnostics[0]


def _request(method, path, settings=None, **request):
    with running(**settings or {}) as client:
        return _first(client.request(method, path, **request).content)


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
    with mock.patch.object(all_passes()[name], "run", reverse_inputs):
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
        lambda: _request("POST", "/v1/explain?node=mtea", content=_EXAMPLE.read_bytes()),
    ),
    "already-compiled": (
        "`tpu-partitioner diff` on the MLIR that the pipeline `runtime` gives.",
        lambda: _request("POST", "/v1/diff", files={"old": _COMPILED, "new": _COMPILED}),
    ),
    "not-found": ("`GET /partition`", lambda: _request("GET", "/partition")),
    "method-not-allowed": (f"`GET {PATH}`", lambda: _request("GET", PATH)),
    "unauthorized": (
        "A request with no token, to a service that has one.",
        lambda: _request("POST", PATH, {"token": "secret"}),
    ),
    "unknown-option": (
        f"`POST {PATH}?pipline=none`",
        lambda: _request("POST", f"{PATH}?pipline=none"),
    ),
    "body-too-large": (
        "A body of 11 bytes, with `TPU_PARTITIONER_MAX_BODY_BYTES=10`.",
        lambda: _request("POST", PATH, {"max_body_bytes": 10}, content=b" " * 11),
    ),
    "unknown-content-encoding": (
        "A request with `Content-Encoding: br`.",
        lambda: _request("POST", PATH, headers={"Content-Encoding": "br"}),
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
}
"""For each code: what causes it, and a function that does so and returns the diagnostic."""
