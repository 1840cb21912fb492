"""The command loses no file of the user's, and no result."""

import json
import os
import subprocess

import pytest

from partitioner import Options, partition
from tests.service.support import COMMAND, EXAMPLE, ROOT, cli

BODY = EXAMPLE.read_bytes()
EXPECTED = partition(BODY).body


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def shell(script, *arguments):
    """Runs a script in which "$@" is the command."""
    words = ["sh", "-c", script, "sh", *COMMAND, *map(str, arguments)]
    return subprocess.run(words, cwd=ROOT, capture_output=True, timeout=120)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model/variables").mkdir(parents=True)
    for name in ("graph", "model/saved_model.pb", "model/variables/variables.index"):
        (tmp_path / name).write_bytes(BODY)
    (tmp_path / "ops").touch()
    (tmp_path / "link").symlink_to("graph")
    (tmp_path / "weights").symlink_to("model/variables/variables.index")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "run @graph -o @graph",
        "run @graph -o @link",
        "run @link -o @model/../graph",
        "run @graph --op-defs @ops -o @ops",
        "run @model -o @model/saved_model.pb",
        "run @model -o @weights",
        "run @model/saved_model.pb -o @model/variables/variables.index",
        "run @model --output-dir @model/variables",
        "diff @model @graph -o @graph",
        "run @graph -o @new/",
        "run @graph -o @model",
    ],
)
def test_an_output_that_is_an_input_or_a_folder_is_refused(folder, line):
    before = contents(folder)
    code, _, errors = cli(*(word.replace("@", f"{folder}/") for word in line.split()))
    assert (code, "[bad-arguments]" in errors) == (2, True)
    assert contents(folder) == before


def test_standard_input_is_an_input_too(folder):
    graph = folder / "graph"
    assert shell(f'"$@" < "{graph}"', "run", "-", "-o", graph).returncode == 2
    assert graph.read_bytes() == BODY


def test_a_result_can_lie_beside_a_saved_models_own_files(folder):
    (folder / "model/result.json").write_text("earlier")
    assert cli("run", folder / "model", "-o", folder / "model/result.json")[0] == 0
    assert (folder / "model/result.json").read_bytes() == EXPECTED


@pytest.mark.parametrize(("name", "number"), [("stdout", 1), ("stderr", 2), ("fd/7", 7)])
def test_an_open_file_is_appended_to(tmp_path, name, number):
    log = tmp_path / "log"
    log.write_bytes(b"earlier\n")
    assert shell(f'"$@" {number}>> "{log}"', "run", EXAMPLE, "-o", f"/dev/{name}").returncode == 0
    assert log.read_bytes() == b"earlier\n" + EXPECTED


def test_a_reused_dump_folder_has_only_the_new_dumps_and_the_users_files(tmp_path):
    used, fresh = tmp_path / "used", tmp_path / "fresh"
    assert cli("run", EXAMPLE, "--dump-dir", used)[0] == 0
    (used / "07-mine.mlir").touch()
    before = contents(used)
    assert cli("run", used / "00-input.mlir", "--dump-dir", used)[0] == 2
    assert contents(used) == before
    for each in (used, fresh):
        assert cli("run", EXAMPLE, "--dump-dir", each, "--pipeline", "none")[0] == 0
    assert set(os.listdir(used)) == {*os.listdir(fresh), "07-mine.mlir"}
    assert cli("run", "-", "--dump-dir", used, input=b"{")[0] == 1
    assert os.listdir(used) == ["07-mine.mlir"]


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "2</dev/null"])
def test_a_broken_standard_error_changes_no_result(tmp_path, graph, nodes, redirection):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("needs /dev/full")
    nodes[2]["op"] = "tf.Nonesuch"
    source = tmp_path / "graph"
    source.write_text(json.dumps(graph))
    expected = partition(source.read_bytes(), Options(format="mlir"))
    assert expected.warnings
    done = shell(f'"$@" {redirection}', "run", source, "--format", "mlir")
    assert (done.returncode, done.stdout) == (0, expected.body)
    done = shell(f'"$@" {redirection}', "run", tmp_path / "missing")
    assert (done.returncode, done.stdout) == (3, b"")


def test_a_standard_error_that_nobody_reads_changes_no_result(graph, nodes):
    nodes[2]["op"] = "tf.Nonesuch"
    body = json.dumps(graph).encode()
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert cli("run", "-", input=body, stderr=closed)[:2] == (0, partition(body).body)
