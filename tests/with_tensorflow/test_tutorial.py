"""Follows docs/tutorial.md from top to bottom, in an empty folder."""

import json
import linecache
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

keras = pytest.importorskip("keras")

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text()
BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory, with this clone's command on the PATH."""
    program = tmp_path / "tpu-partitioner"
    python, root = shlex.quote(sys.executable), shlex.quote(str(ROOT))
    program.write_text(f'#!/bin/sh\nPYTHONPATH={root} exec {python} -m service "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    # Cached bytecode would hide an edit that keeps a file's size.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path


def run_script(words):
    """Runs it in this process, since each start of TensorFlow takes seconds."""
    keras.backend.clear_session()
    linecache.checkcache()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", words)
        runpy.run_path(words[0], run_name="__main__")
    del sys.modules["model"]


def run_session(text):
    """Each line that the page shows must be printed, in that order. `…` cuts one short."""
    for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        if command.startswith("python "):
            run_script(command.split()[1:])
            continue
        printed = subprocess.check_output(["sh", "-c", command], stderr=subprocess.STDOUT).decode()
        lines = iter(printed.splitlines())
        for line in shown:
            pattern = re.escape(line).replace("…", ".*")
            assert any(re.fullmatch(pattern, each) for each in lines), f"{line}\n{printed}"


def excerpt(whole, like):
    if isinstance(like, dict):
        return {key: excerpt(whole[key], each) for key, each in like.items()}
    if isinstance(like, list):
        return [excerpt(*pair) for pair in zip(whole, like, strict=True)]
    return whole


def test_each_step_gives_what_the_page_shows(folder):
    for name, language, text in BLOCK.findall(PAGE):
        if language in ("python", "make"):
            (folder / name).write_text(text)
        elif language == "diff":
            old, new = (line[1:] for line in text.splitlines())
            model = (folder / "model.py").read_text()
            assert old in model
            (folder / "model.py").write_text(model.replace(old, new))
        elif language == "json":
            report = json.loads((folder / "baseline.json").read_text())["report"]
            assert excerpt(report, json.loads(text)) == json.loads(text)
        elif language == "console":
            run_session(text)
        else:
            assert text.startswith("pip install")
    planned = subprocess.check_output(["make", "-n", "-W", "model.py"], text=True)
    assert planned.startswith("python export.py step.pb\ntpu-partitioner run ")
