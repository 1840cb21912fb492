"""What release 0.1.0 stored, and the calls that its manual shows, still work.

That release wrote the files in `stored/0.1.0`, so never write them again. `answer.json` is its
answer to `graph.json` on a v3-8, and each MLIR file is how it read the JSON file of that name.
"""

import dataclasses
import json
from pathlib import Path

import pytest

import partitioner
from partitioner import questions
from partitioner.driver import check
from partitioner.formats.mlir.writer import write_mlir
from tests.support import answer, load

STORED = Path(__file__).parent / "stored/0.1.0"
GRAPH = (STORED / "graph.json").read_bytes()
ANSWER = (STORED / "answer.json").read_bytes()


def test_a_stored_graph_is_written_back_whole():
    assert answer(GRAPH, "none")["graph"] == json.loads(GRAPH)


def test_the_graph_of_a_stored_answer_is_written_back_whole():
    assert answer(ANSWER, "none")["graph"] == json.loads(ANSWER)["graph"]


@pytest.mark.parametrize("name", ["graph", "answer"])
def test_stored_json_means_the_module_that_it_meant(name):
    """A round trip would miss a reader and a writer that changed together."""
    as_json, as_mlir = (load((STORED / f"{name}.{end}").read_bytes()) for end in ("json", "mlir"))
    assert write_mlir(as_json) == write_mlir(as_mlir)


@pytest.mark.parametrize("pipeline", ["partition", "bridge", "runtime"])
@pytest.mark.parametrize("stored", [GRAPH, ANSWER], ids=["graph", "answer"])
def test_what_was_stored_partitions(stored, pipeline):
    report = answer(stored, pipeline, topology="v3-8")["report"]
    assert report["verified"]
    assert [(each["name"], each["replicas"]) for each in report["clusters"]] == [("step", 2)]


def test_a_stored_answer_can_be_checked_and_compared():
    assert check(GRAPH, ANSWER).outcome == "same"
    options = partitioner.Options(topology="v3-8")
    (cluster,) = json.loads(questions.diff(ANSWER, GRAPH, options).body)["clusters"]
    assert (cluster["name"], cluster["status"]) == ("step", "unchanged")


def fields(value, path=""):
    """The path and the type of each field. The items of a list share a path."""
    yield path, type(value)
    if isinstance(value, dict):
        for key, each in value.items():
            yield from fields(each, f"{path}.{key}")
    elif isinstance(value, list):
        for each in value:
            if isinstance(each, dict):
                yield from fields(each, f"{path}[]")


def test_the_report_keeps_every_field_of_a_stored_one():
    report = answer(GRAPH, topology="v3-8")["report"]
    assert set(fields(json.loads(ANSWER)["report"])) - set(fields(report)) == set()


def test_options_keep_their_positions():
    released = (
        "pipeline format feeds fetches signature tags op_defs topology devices targets check "
        "full_report dump warnings_as_errors"
    )
    names = " ".join(each.name for each in dataclasses.fields(partitioner.Options))
    assert names.startswith(released)
