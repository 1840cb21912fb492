"""Runs the shell examples of docs/api.md and docs/cli.md, and the code of docs/python.md."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import partitioner
from service import PREFIX
from service.cli import build_parser
from service.discovery import modules_of
from service.settings import Settings

ROOT = Path(__file__).parents[2]
COMMANDS = modules_of("service.commands")
EXAMPLE = re.compile(r"```sh\n([^`]*)```\n(?:\n```json\n(.*?)```)?", re.DOTALL)


@pytest.mark.parametrize(("page", "program"), [("api.md", "curl"), ("cli.md", "bash")])
def test_examples(page, program, client, tmp_path):
    if not (shutil.which(program) and shutil.which("bash")):
        pytest.skip(f"needs {program}")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    setup = f'tpu-partitioner() {{ {shlex.quote(sys.executable)} -m service "$@"; }}\n'
    environment = os.environ | {"PYTHONPATH": str(ROOT), "no_proxy": "127.0.0.1"}
    examples = EXAMPLE.findall((ROOT / "docs" / page).read_text())
    assert examples
    for script, shown in examples:
        script = script.replace("127.0.0.1:8000", client.base_url.netloc.decode())
        command = ["bash", "-e", "-o", "pipefail", "-c", setup + script]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=120)
        if shown:
            assert json.loads(output) == json.loads(shown)
        else:
            assert b"tf_device.cluster" in output


def test_every_setting_is_documented():
    page = (ROOT / "docs/operations.md").read_text()
    assert [name for name in Settings.model_fields if PREFIX + name.upper() not in page] == []


def test_every_endpoint_and_parameter_is_documented(client):
    api = (ROOT / "docs/api.md").read_text()
    pages = api + (ROOT / "docs/explain.md").read_text()
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, endpoint in methods.items():
            assert f"`{method.upper()} {path}`" in api
            names = [each["name"] for each in endpoint.get("parameters", [])]
            assert [name for name in names if name != "key" and f"`{name}`" not in pages] == []


@pytest.mark.parametrize("command", [each.__name__.rpartition(".")[2] for each in COMMANDS])
def test_every_command_and_flag_is_documented(command, capsys):
    page = (ROOT / "docs/cli.md").read_text()
    with pytest.raises(SystemExit):
        build_parser().parse_args([command, "--help"])
    flags = set(re.findall(r"^  (?:-\w[ \w]*, )?(--[\w-]+)", capsys.readouterr().out, re.MULTILINE))
    assert f"[`{command}" in page
    assert flags - set(re.findall(r"--[\w-]+", page)) == set()
    assert "--help" in flags


def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert examples
    exec("".join(examples), {})


def test_the_python_api_is_whole_and_documented():
    page = (ROOT / "docs/python.md").read_text()
    for name in partitioner.__all__:
        assert getattr(partitioner, name).__name__ == name
        assert f"`{name}" in page
    assert not hasattr(partitioner, "nonesuch")
