import json
import os
import re
import signal
import socket
import stat
import subprocess
import sys

import httpx
import pytest

from partitioner.diagnostics import UsageError
from partitioner.driver import partition
from service.client.files import write_output
from service.serve import load_settings
from tests.service.support import COMMAND, EXAMPLE, ROOT, cli


def test_files_and_streams_give_the_bytes_of_the_library(tmp_path):
    expected = partition(EXAMPLE.read_bytes()).body
    assert cli("run", "-", input=EXAMPLE.read_bytes()) == (0, expected, "")
    assert cli("run", EXAMPLE, "-o", tmp_path / "out") == (0, b"", "")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [expected]


def test_a_bad_graph_is_pointed_at_and_leaves_the_output_alone(tmp_path, graph, nodes):
    nodes[2]["inputs"] = ["nowhere"]
    source, output = tmp_path / "in.json", tmp_path / "out"
    source.write_text(json.dumps(graph))
    output.write_text("before")
    code, _, errors = cli("run", source, "-o", output)
    assert (code, output.read_text()) == (1, "before")
    assert errors.startswith(f"{source}:/functions/0/graph/2")
    assert re.search(r": error: .*nowhere.* \[unknown-name\]\n  nodes: y\n  fix: .", errors)


def test_bad_text_has_a_line_and_a_column():
    code, _, errors = cli("run", "-", input=b"module {\n  ???\n}")
    assert code == 1
    assert errors.startswith("<stdin>:2:3: error: ")


def test_warnings_cannot_steer_the_terminal(graph, nodes):
    nodes[2] |= {"op": "tf.Nonesuch", "from": "y\x1b[2J"}
    code, output, errors = cli("run", "-", "--format", "mlir", input=json.dumps(graph).encode())
    assert (code, b"tf_device.cluster" in output) == (0, True)
    assert ": warning: " in errors
    assert "\x1b" not in errors


@pytest.mark.parametrize(
    ("arguments", "expected", "text"),
    [
        (["run"], 2, "INPUT"),
        (["run", EXAMPLE, "--pipeline", "nonesuch"], 2, "[unknown-pass]"),
        (["serve", "--workers", "0"], 2, "--workers has a bad value"),
        (["run", "missing.json"], 3, "missing.json: error: No such file"),
        (["run", EXAMPLE, "-o", "missing/out"], 3, "missing/out: error: No such file"),
    ],
)
def test_exit_codes(arguments, expected, text):
    code, output, errors = cli(*arguments)
    assert (code, output) == (expected, b"")
    assert text in errors


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert cli("run", EXAMPLE, stdout=closed) == (141, None, "")


def test_ctrl_c_ends_it_quietly(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    # A shell's background job ignores SIGINT, and hands that on to its children.
    boot = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from service.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", boot, "run", pipe]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE) as process:
        with pipe.open("wb"):  # Returns once the command is reading.
            process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


def test_the_output_keeps_its_link_and_its_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_output(str(link), b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o600)


def test_a_failed_write_leaves_nothing_behind(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_output(str(tmp_path / "out"), b"new")
    assert list(tmp_path.iterdir()) == []


def test_the_command_imports_neither_the_web_framework_nor_the_passes():
    script = "import sys, service.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "service.cli" in loaded
    assert not {"fastapi", "pydantic", "uvicorn", "partitioner.driver"} & set(loaded)


def test_serve_answers_and_stops_on_a_signal():
    command = [*COMMAND, "serve", "--port", "0", "--workers", "1"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(f"{url}/healthz", timeout=60, trust_env=False).is_success
        finally:
            server.terminate()
        # Workers share this pipe, so it ends only when they have gone too.
        assert (server.communicate(timeout=60)[1], server.returncode) == ("", 0)


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = cli("serve", "--port", taken.getsockname()[1])
    assert (code, "in use" in errors) == (3, True)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_every_address_needs_a_token_or_consent(host, monkeypatch):
    monkeypatch.setenv("TPU_PARTITIONER_TOKEN", "")
    with pytest.raises(UsageError, match="could use the service"):
        load_settings({"host": host})
    assert load_settings({"host": host, "allow_anonymous": True}).token is None
    monkeypatch.setenv("TPU_PARTITIONER_TOKEN", "sesame")
    assert load_settings({"host": host}).token.get_secret_value() == "sesame"
