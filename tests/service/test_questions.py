"""explain, diff, check and dumps: here, with --server, and over HTTP."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from tests.explain.graphs import node, step
from tests.service.support import COMMAND, ROOT, cli, refusal

HOSTED = ("--pipeline", "partition,tf-extract-outside-compilation")


@pytest.fixture(params=["here", "server"])
def where(request, client):
    return ("--server", client.url) if request.param == "server" else ()


@pytest.fixture
def files(tmp_path):
    graphs = {
        "old": step(),
        "hosted": step(node("y", "AddV2", "moved", "noise", _xla_outside_compilation="0")),
        "swapped": step(node("moved", "Sub", "read", "scaled")),
        "replaced": step(node("scaled", "Div", "x", "two")),
        "rewritten": step(node("half", "Reciprocal", "two"), node("scaled", "Div", "x", "half")),
    }
    for name, graph in graphs.items():
        (tmp_path / name).write_text(json.dumps(graph))
    return tmp_path


def test_explain(files, where):
    code, output, _ = cli("explain", files / "old", "y", "--pipeline", "none", *where)
    assert (code, output.endswith(b"formed no such cluster.\n")) == (0, True)
    code, output, errors = cli("explain", files / "old", "noize", *where)
    assert (code, output) == (2, b"")
    assert "Did you mean `noise`" in errors


def test_explain_over_http(client):
    found = client.post("/v1/explain?node=noise", json=step()).json()
    assert (found["where"], found["place"]) == ("cluster", "step")
    assert refusal(client.post("/v1/explain?node=q", json=step()), 400)["code"] == "unknown-node"
    assert refusal(client.post("/v1/explain", json=step()), 400)["code"] == "bad-option"


def test_a_budget_has_its_own_exit_code(files, where):
    words = ("diff", files / "old", files / "hosted", *HOSTED, *where)
    code, output, _ = cli(*words, "--json")
    assert (code, json.loads(output)["new_round_trips"]) == (0, 1)
    code, output, _ = cli(*words, "--max-new-round-trips", "0")
    assert code == 6
    assert b"Over budget: The change adds 1 host round trip, and the budget is 0.\n" in output


@pytest.mark.parametrize(
    ("other", "expected"), [("old", 0), ("swapped", 7), ("replaced", 7), ("rewritten", 8)]
)
def test_check(files, where, other, expected):
    code, output, errors = cli("check", files / "old", files / other, *where)
    assert (code, bool(output), bool(errors)) == (expected, True, expected != 0)


def test_check_over_http(client):
    before = json.dumps(step()).encode()
    after = client.post("/v1/partition?pipeline=formation", content=before).content
    found = client.post("/v1/check", files={"before": before, "after": after}).json()
    assert (found["outcome"], found["diagnostics"]) == ("same", [])
    broken = client.post("/v1/check", files={"before": before, "after": b"{"})
    assert refusal(broken, 400)["message"].startswith("In the second graph")


def test_dumps_go_into_a_folder_and_leave_the_result_alone(files, where):
    words = ("run", "-", "--pipeline", "formation", "--format", "mlir", *where)
    data = (files / "old").read_bytes()
    result = cli(*words, "--dump-dir", files / "dumps", input=data)
    assert result == cli(*words, input=data)
    dumps = sorted((files / "dumps").iterdir())
    assert (len(dumps), dumps[0].name, dumps[-1].read_bytes()) == (6, "00-input.mlir", result[1])


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("bash")), reason="needs curl, bash")
def test_the_documented_sessions(client, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    setup = f'tpu-partitioner() {{ {shlex.join(COMMAND)} "$@"; }}\n'
    environment = os.environ | {"PYTHONPATH": str(ROOT), "no_proxy": "127.0.0.1"}
    sessions = re.findall(
        r"```console\n(.*?)```", (ROOT / "docs/explain.md").read_text(), re.DOTALL
    )
    assert sessions
    for session in sessions:
        lines = session.replace("http://127.0.0.1:8000", client.url).splitlines()
        script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
        command = ["bash", "-e", "-o", "pipefail", "-c", setup + script]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=120)
        assert output.decode().splitlines() == [each for each in lines if each[:2] != "$ "]
