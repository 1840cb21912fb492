"""The generated pages are current, links lead somewhere, and the guide's examples work."""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from scripts import generate_pass_docs

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "docs/contributing.md").read_text()


def test_the_page_of_passes_is_current():
    is_current = generate_pass_docs.TARGET.read_text() == generate_pass_docs.page()
    assert is_current, "Run python -m scripts.generate_pass_docs"


def test_the_page_of_differences_names_each_conformance_case_that_differs():
    listed = tomllib.loads((ROOT / "tests/differences.toml").read_text())
    table = (ROOT / "docs/differences.md").read_text().partition("## Conformance cases")[2]
    named = {
        (name, case)
        for name, cases in re.findall(r"^\| `(.*?)` \| (.*?) \|", table, re.MULTILINE)
        for case in re.findall("`(.*?)`", cases)
    }
    assert named == {tuple(key.split("/")[1:]) for key in listed}


def without_examples(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


@functools.cache
def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_examples(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"`[^`]*`", "", without_examples(page))
    links = re.findall(r"\]\(([^):]+)\)", prose)
    assert [each for each in links if not resolves(page, each)] == []


def test_the_layout_has_every_package_and_only_what_exists():
    listed = set(re.findall(r"`(partitioner/[\w/.]+)`", GUIDE.partition("## Add an op")[0]))
    packages = {f"partitioner/{each.parent.name}/" for each in ROOT.glob("partitioner/*/*.py")}
    assert packages <= listed
    assert all((ROOT / each).exists() for each in listed)


def test_an_op_and_a_pass_can_be_added_as_the_guide_says(tmp_path):
    for folder in ("partitioner", "scripts", "tests/passes", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("pyproject.toml", "tests/support.py"):
        shutil.copy(ROOT / file, tmp_path / file)
    for path, text in re.findall(r"`([\w/.-]+)`:\n\n```\w+\n(.*?)```", GUIDE, re.DOTALL):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL))
    kept, added = (line[1:] for line in blocks["diff"].splitlines(keepends=True))
    pipelines = tmp_path / "partitioner/passes/pipelines.py"
    pipelines.write_text(pipelines.read_text().replace(kept, kept + added))

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, *words]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    tested, _ = (python(*shlex.split(line)[1:]) for line in blocks["sh"].splitlines())
    assert "3 passed" in tested
    assert "### cancel-negations" in (tmp_path / "docs/passes.md").read_text()
    source = blocks["mlir"].partition("// -----")[0].encode()
    default = f"import partitioner; print(partitioner.partition({source!r}).body.decode())"
    nodes = json.loads(python("-c", default))["graph"]["functions"][0]
    assert json.dumps(nodes).count("tf.Neg") == 1
