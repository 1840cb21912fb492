import gzip
import json
from pathlib import Path

import pytest

from partitioner.diagnostics import PartitionError
from partitioner.options import Options
from partitioner.questions import diff
from tests.explain.graphs import constant, node, step
from tests.support import answer, as_bytes

HOSTED = Options(pipeline="partition,tf-extract-outside-compilation")
ON_HOST = node("y", "AddV2", "moved", "noise", _xla_outside_compilation="0")


def compared(old, new, options=None, **budgets):
    return json.loads(diff(as_bytes(old), as_bytes(new), options, **budgets).body)


def test_host_code_needs_no_recompilation():
    found = compared(step(), step(node("total", "Div", "out:1", "two", host=True)))
    assert found["text"] == "The cluster `step` is unchanged."
    assert not found["clusters"][0]["recompile"]


def test_a_renamed_cluster_is_the_same_cluster():
    found = compared(step(), json.dumps(step()).replace('"step"', '"other"'))
    assert found["text"] == "The cluster `other` is unchanged.\n  it was named `step`"


def test_a_changed_cluster_says_how():
    (cluster,) = compared(step(), step(node("scaled", "Div", "x", "two")))["clusters"]
    assert (cluster["status"], cluster["recompile"]) == ("changed", True)
    assert cluster["changes"] == ["it gains 1 × Div", "it loses 1 × Mul"]
    (cluster,) = compared(step(), step(constant("two", [3.0] * 4, host=True)))["clusters"]
    assert cluster["changes"] == [
        "`two` (Const for Mul): [2.0, 2.0, 2.0, 2.0] -> [3.0, 3.0, 3.0, 3.0]"
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            node("noise", "RandomUniform", "size", seed=7),
            ["`noise` (RandomUniform): `seed`: none -> 7"],
        ),
        (
            node("y", "AddV2", "noise", "moved"),
            [
                "`y` (AddV2): input 0: `moved` -> `noise`",
                "`y` (AddV2): input 1: `noise` -> `moved`",
            ],
        ),
    ],
)
def test_attributes_and_edges_are_named(change, words):
    assert compared(step(), step(change))["clusters"][0]["changes"] == words


def model(name):
    return gzip.decompress((Path(__file__).parents[1] / "models" / name).read_bytes())


def test_a_constant_is_found_in_a_graph_without_names():
    text = model("k2_fit.mlir.gz")
    found = compared(text, text.replace(b"dense<2.000000e-01>", b"dense<3.000000e-01>"))
    (change,) = found["clusters"][0]["changes"]
    assert change.endswith("(Const for GreaterEqual): 0.2 -> 0.3")


def test_a_variable_is_named_with_its_shapes():
    wider = json.dumps(step()).replace("4xf32", "2x4xf32").replace("[2.0, 2.0, 2.0, 2.0]", "2.0")
    wider = wider.replace("[4]", "[2, 4]").replace("1xi32", "2xi32")
    changes = compared(step(), wider)["clusters"][0]["changes"]
    assert "the variable `w`: 4xf32 -> 2x4xf32" in changes
    assert "`size` (Const for RandomUniform): [4] : 1xi32 -> [2, 4] : 2xi32" in changes


@pytest.mark.parametrize("name", ["k2_fit", "mlp_train", "loop_train"])
def test_a_graphdef_and_its_mlir_are_the_same(name):
    (cluster,) = compared(model(f"{name}.pb.gz"), model(f"{name}.mlir.gz"))["clusters"]
    assert (cluster["status"], cluster["changes"]) == ("unchanged", [])


def test_clusters_come_and_go():
    empty = "func.func @main() { return }"
    assert compared(empty, step())["clusters"][0]["status"] == "added"
    assert compared(step(), empty)["clusters"][0]["status"] == "removed"


def test_a_response_is_its_graph():
    assert compared(answer(step()), step())["text"] == "The cluster `step` is unchanged."


def test_budgets():
    found = compared(step(), step(ON_HOST), HOSTED)
    assert (found["new_round_trips"], found["moved"]) == (1, ["`y` (AddV2)"])
    for budget in ("max_new_round_trips", "max_ops_off_tpu"):
        assert len(compared(step(), step(ON_HOST), HOSTED, **{budget: 0})["over_budget"]) == 1
        assert not compared(step(), step(ON_HOST), HOSTED, **{budget: 1})["over_budget"]
        assert not compared(step(ON_HOST), step(), HOSTED, **{budget: 0})["over_budget"]


def test_an_op_that_leaves_under_another_name_is_found_by_its_kind():
    new = json.dumps(step(ON_HOST)).replace('"y"', '"z"')
    assert compared(step(), new, HOSTED)["moved"] == ["1 × AddV2"]


def test_a_compiled_response_is_known_by_its_report():
    source = gzip.decompress((Path(__file__).parents[1] / "models/mlp_train.mlir.gz").read_bytes())
    options = Options(pipeline="bridge,tf-tpu-rewrite", topology="v3-8")
    response = answer(source, options.pipeline, topology=options.topology)
    assert compared(response, source, options)["text"] == "The cluster `cluster_step` is unchanged."
    with pytest.raises(PartitionError, match="compiled") as caught:
        compared(source, response["graph"], options)
    assert caught.value.diagnostics[0].message.startswith("In the new graph: ")
