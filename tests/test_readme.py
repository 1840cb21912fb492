"""The README shows what the product answers."""

import re
import subprocess
import sys
from pathlib import Path

from partitioner.driver import partition
from partitioner.options import Options

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text()


def test_each_line_of_the_result_starts_a_line_of_the_answer():
    answer = partition((ROOT / "examples/step.json").read_bytes(), Options(format="mlir")).body
    lines = iter(line.strip() for line in answer.decode().splitlines())
    (shown,) = re.findall(r"```mlir\n(.*?)```", README, re.DOTALL)
    for line in shown.splitlines():
        start = line.partition("//")[0].strip()
        assert any(each.startswith(start) for each in lines), start


def test_the_mistake_is_caught_as_shown():
    (session,) = re.findall(r"```console\n(.*?)```", README, re.DOTALL)
    command, *shown = session.splitlines()
    words = [sys.executable, "-m", "service", *command.split()[2:]]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    lines = iter(done.stderr.splitlines())
    for line in shown:
        assert any(each.startswith(line.removesuffix("…")) for each in lines), line
    file, number = shown[0].split(":")[:2]
    assert "tf.tile" in (ROOT / file).read_text().splitlines()[int(number) - 1]


def test_every_page_is_listed():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in README] == []
