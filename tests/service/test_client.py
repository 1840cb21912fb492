import email.utils
import gzip
import json
import os
import pty
import subprocess
import sys
import time

import pytest

from partitioner import Options, __version__, partition
from service.cli import build_parser
from service.compression import decode, encode
from tests.service.fake_servers import closed_port, scripted
from tests.service.support import EXAMPLE, MODEL, ROOT, cli

OURS = {"Partitioner-Version": __version__}
EXPECTED = partition(EXAMPLE.read_bytes()).body
GRAPHDEF = b"""node { name: "x" op: "Custom" }"""
OP_DEFS = 'op { name: "Custom" output_arg { name: "y" type: DT_INT8 } }\n'


@pytest.mark.parametrize("format", ["json", "mlir"])
@pytest.mark.parametrize("change", [{}, {"op": "tf.Nonesuch"}, {"inputs": ["nowhere"]}])
def test_a_server_gives_what_a_local_run_gives(client, graph, nodes, format, change):
    nodes[2] |= change
    words, body = ["run", "-", "--format", format], json.dumps(graph).encode()
    assert cli(*words, "--server", client.url, input=body) == cli(*words, input=body)


def test_a_known_result_saves_the_upload(start_service):
    client = start_service()
    body = gzip.decompress(MODEL.read_bytes()) + b" " * 20_000
    expected = partition(body, Options(format="mlir", check=False)).body
    words = ["run", "-", "--server", client.url, "--format", "mlir", "--no-check"]
    for extra in ([], [], ["--no-cache"]):
        assert cli(*words, *extra, input=body)[:2] == (0, expected)
    metrics = client.get("/metrics").text
    assert '{route="/v1/partition",status="200"} 2' in metrics
    assert '{route="/v1/results/{key}",status="200"} 1' in metrics


def test_a_saved_model_folder_and_a_long_option_file(client, tmp_path):
    (tmp_path / "saved_model.pb").write_bytes(GRAPHDEF)
    (tmp_path / "ops").write_text("\ufeff" + OP_DEFS + "# padding\n" * 20_000)
    expected = partition(GRAPHDEF, Options(op_defs=OP_DEFS)).body
    assert b"xi8" in expected
    for server in ("", client.url):
        words = ["run", tmp_path, "--op-defs", tmp_path / "ops", "--server", server]
        assert cli(*words)[:2] == (0, expected)


def test_targets_are_names_json_or_a_file(client, tmp_path):
    source = b"""func.func @main(%x: tensor<999x999xf32>) -> tensor<999x999xf32> {
      %y = "tf.MatMul"(%x, %x) : (tensor<999x999xf32>, tensor<999x999xf32>) -> tensor<999x999xf32>
      return %y : tensor<999x999xf32>
    }"""
    described = '{"targets": ["gpu", "cpu"]}'
    (tmp_path / "targets").write_text(described)
    expected = partition(source, Options("auto", "mlir", targets="gpu,cpu")).body
    assert b"GPU:0" in expected
    words = ["run", "-", "--pipeline", "auto", "--format", "mlir", "--targets"]
    for value in ("gpu,cpu", described, tmp_path / "targets"):
        for server in ("", client.url):
            assert cli(*words, value, "--server", server, input=source)[:2] == (0, expected)
    assert "[bad-targets]" in cli(*words, "gup", input=source)[2]
    assert "missing.json" in cli(*words, "missing.json", input=source)[2]


@pytest.mark.parametrize("remote", [False, True])
def test_several_inputs_and_one_is_bad(client, tmp_path, remote):
    (tmp_path / "bad").write_text("{")
    words = ["run", EXAMPLE, tmp_path / "bad", MODEL, "--output-dir", tmp_path / "out"]
    code, _, errors = cli(*words, "--server", client.url if remote else "")
    assert (code, errors.startswith(f"{tmp_path}/bad")) == (1, True)
    assert {each.name: each.read_bytes() for each in (tmp_path / "out").iterdir()} == {
        "step.json.json": EXPECTED,
        "mlp_train.mlir.gz.json": partition(MODEL.read_bytes()).body,
    }


@pytest.mark.parametrize(
    "words",
    [
        ["a", "b"],
        ["a/x", "b/x", "--output-dir", "out"],
        ["a", "a.json", "--output-dir", "."],
        ["a", "--server", "127.0.0.1:1"],
        ["a", "--server", "ftp://127.0.0.1:1"],
        ["a", "--server", "http://"],
        ["a", "--server", "http://127.0.0.1:port"],
    ],
)
def test_bad_arguments(words):
    code, _, errors = cli("run", *words)
    assert (code, "[bad-arguments]" in errors) == (2, True)


def test_tokens_and_bad_usage(start_service, tmp_path):
    words = ["run", EXAMPLE, "--server", start_service(token="sesame").url]
    (tmp_path / "token").write_text("sesame\n")
    assert cli(*words)[0] == 2
    assert cli(*words, TPU_PARTITIONER_TOKEN="sesame")[:2] == (0, EXPECTED)
    assert cli(*words, "--token-file", tmp_path / "token", "--pipeline", "x")[0] == 2
    assert cli(*words, "--token-file", tmp_path / "token")[0] == 0


def test_a_service_that_is_down_and_the_fallback(tmp_path):
    output = tmp_path / "out"
    output.write_text("before")
    with closed_port() as url:
        words = ["run", EXAMPLE, "--server", url, "--retries", "1", "-o", output]
        assert (cli(*words)[0], output.read_text()) == (5, "before")
        code, _, errors = cli(*words, "--fallback")
    assert (code, output.read_bytes(), "Running here instead" in errors) == (0, EXPECTED, True)
    assert "did not answer: `Connection refused`." in errors


def test_the_fallback_covers_the_limits_of_a_service(start_service):
    words = ["run", EXAMPLE, "--server", start_service(max_body_bytes=10).url]
    assert cli(*words)[:2] == (1, b"")
    assert cli(*words, "--fallback")[:2] == (0, EXPECTED)


def test_retries_back_off_and_take_no_partial_answer(monkeypatch, tmp_path):
    pauses = []
    monkeypatch.setattr("service.client.transport.time.sleep", pauses.append)
    with scripted(
        (503, {"Retry-After": 7}, b""),
        (502, {}, b"<html>"),
        (200, OURS | {"Content-Length": len(EXPECTED)}, EXPECTED[:-1]),
        (200, OURS | {"Content-Encoding": "zstd"}, encode(EXPECTED, "zstd")[:-1]),
        (200, OURS, EXPECTED),
    ) as (url, _):
        words = ["run", str(EXAMPLE), "--server", url, "-o", str(tmp_path / "out")]
        arguments = build_parser().parse_args(words)
        assert [each.code for each in arguments.command(arguments)] == [0]
    assert (tmp_path / "out").read_bytes() == EXPECTED
    assert pauses[0] > 7
    assert 0.25 <= pauses[1] <= 0.5 <= pauses[2] <= 1 <= pauses[3] <= 2


def _pauses(monkeypatch, *answers):
    """Between the tries of a command that gets these answers and then the right one."""
    pauses = []
    monkeypatch.setattr("service.client.transport.time.sleep", pauses.append)
    with scripted(*answers, (200, OURS, EXPECTED)) as (url, seen):
        words = ["run", str(EXAMPLE), "--server", url, "-o", os.devnull]
        arguments = build_parser().parse_args(words)
        list(arguments.command(arguments))
    assert len(seen) == len(pauses) + 1
    assert len({body for _, _, body in seen}) == 1
    return pauses


def test_retry_after_is_a_number_or_a_date(monkeypatch):
    def pause(header):
        return int(*_pauses(monkeypatch, (503, {"Retry-After": header}, b"")))

    assert 50 < pause(email.utils.formatdate(time.time() + 100, usegmt=True)) <= 100
    assert [pause(each) for each in ("3", "9" * 400, "", "-1", "soon")] == [3, 120, 0, 0, 0]


@pytest.mark.parametrize(
    ("answer", "retries"),
    [
        ((504, {}, b""), 1),
        ((504, OURS, b""), 0),
        ((413, {"Retry-After": 1}, b""), 0),
        ((307, {"Location": "/elsewhere"}, b""), 0),
        ((200, OURS | {"Content-Encoding": "gzip"}, encode(EXPECTED, "gzip")[:-9]), 1),
    ],
)
def test_what_is_retried(monkeypatch, answer, retries):
    assert len(_pauses(monkeypatch, answer)) == retries


@pytest.mark.parametrize("start", [b"\x28\xb5\x2f\xfd", b"PK\x03\x04", bytes(257) + b"ustar"])
def test_zstd_zip_and_tar_files_are_passed_on_whole(tmp_path, start):
    data = start + bytes(range(256)) * 8
    (tmp_path / "model").write_bytes(data)
    with scripted((200, OURS, b"{}")) as (url, seen):
        assert cli("run", tmp_path / "model", "--server", url)[0] == 0
    ((_, headers, body),) = seen
    assert b"".join(decode([body], headers["content-encoding"] or "identity")) == data


def test_text_is_compressed_and_gzip_goes_as_it_is():
    text = gzip.decompress(MODEL.read_bytes())
    with scripted(*[(200, OURS, b"{}")] * 2) as (url, seen):
        for body in (text, MODEL.read_bytes()):
            assert cli("run", "-", "--server", url, "--no-cache", input=body)[0] == 0
    (_, first, packed), (_, second, plain) = seen
    assert b"".join(decode([packed], first["content-encoding"])) == text
    assert (plain, second["content-encoding"]) == (MODEL.read_bytes(), None)
    assert second["content-type"] == "application/octet-stream"


def test_progress_shows_on_a_terminal_and_is_erased(client):
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as reader, open(terminal, "wb") as writer:
        assert (
            cli("run", EXAMPLE, "--server", client.url, stderr=writer, TERM="xterm")[1] == EXPECTED
        )
        shown = os.read(reader.fileno(), 4096)
    assert b"[0/1] waiting: " in shown
    assert shown.endswith(b"\r\x1b[K")


def test_a_remote_run_loads_no_framework_and_no_pass(client):
    script = "import sys, service.cli as cli; assert not cli.main(); print(*sys.modules)"
    words = ["run", EXAMPLE, "--server", client.url, "-o", os.devnull]
    loaded = subprocess.check_output([sys.executable, "-c", script, *words], cwd=ROOT, text=True)
    assert not {"fastapi", "pydantic", "asyncio", "partitioner.ir"} & set(loaded.split())
