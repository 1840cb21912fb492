import gzip
import json
from pathlib import Path

import pytest

from benchmarks import graphs
from partitioner.report import dumps
from tests.explain.graphs import node, step
from tests.support import answer, load, refusal

MODELS = Path(__file__).parents[1] / "models"


def model(name):
    return gzip.decompress((MODELS / f"{name}.mlir.gz").read_bytes())


@pytest.mark.parametrize("pipeline", ["partition", "bridge"])
def test_a_cluster_is_described(pipeline):
    (cluster,) = answer(step(), pipeline)["report"]["clusters"]
    kinds = {"tf.AddV2": 2, "tf.Const": 2, "tf.Mul": 1, "tf.RandomUniform": 1, "tf.Sub": 1}
    assert (cluster["ops"], cluster["ops_by_kind"]) == (7, kinds)
    assert cluster["bytes_in"] == cluster["bytes_out"] == {"known": 32, "unknown_tensors": 0}
    assert cluster["variables_read"] == cluster["variables_written"] == {"count": 1, "names": ["w"]}
    assert cluster["host_round_trips"] == 0


@pytest.mark.parametrize("name", ["mlp_train", "loop_train", "mirrored_variables"])
def test_variables_are_the_same_before_and_after_lifting(name):
    found = [answer(model(name), each)["report"]["clusters"][0] for each in ("formation", "bridge")]
    assert found[0]["variables_written"] == found[1]["variables_written"]
    assert found[0]["variables_read"] == found[1]["variables_read"]
    assert found[0]["variables_written"]["count"]


@pytest.mark.parametrize("pipeline", ["formation", "partition,tf-extract-outside-compilation"])
def test_a_host_op_in_the_middle_is_a_round_trip(pipeline):
    graph = step(node("y", "AddV2", "moved", "noise", _xla_outside_compilation="0"))
    assert answer(graph, pipeline)["report"]["clusters"][0]["host_round_trips"] == 1


def test_a_compiled_cluster_is_described_as_it_was():
    source = model("mlp_train")
    reports = [
        answer(source, pipeline, topology="v3-8")["report"]["clusters"]
        for pipeline in ("bridge", "bridge,tf-tpu-rewrite")
    ]
    assert reports[0] == reports[1] != []


def test_lists_are_cut_unless_all_is_asked_for():
    graph = graphs.training(50 * graphs.OPS_PER_LAYER, 1024)
    short, full = (answer(graph, topology="v3-1024", full_report=each) for each in (False, True))
    assert len(json.dumps(short["report"])) < 12_000
    assert short["report"]["counts"] == full["report"]["counts"]
    assert short["report"]["sunk"] == full["report"]["sunk"][:20]
    assert len(full["report"]["sunk"]) == full["report"]["counts"]["sunk"] == 50
    assert len(full["report"]["clusters"][0]["placement"]) == 1024


def test_a_node_is_listed_once_under_the_users_name():
    report = answer(step())["report"]
    assert [each["node"] for each in report["hoisted"]] in (["read"], ["update"])
    assert [(each["node"], each["op"]) for each in report["sunk"]] == [
        ("update", "tf.AssignVariableOp")
    ]


def test_transfers_are_listed():
    report = answer(model("multi_device"))["report"]
    assert report["counts"]["transfers"] >= len(report["transfers"]) > 0
    assert all(each["from"] != each["to"] for each in report["transfers"])


def test_dumps_hold_each_graph_and_the_answer_is_still_an_input():
    response = answer(step(), "formation", dump=True)
    found = response["dumps"]
    assert [each["after"] for each in found][::4] == ["input", "tf-tpu-cluster-formation"]
    assert [bool(load(found[i]["mlir"]).body.find("tf_device.cluster")) for i in (0, 4)] == [0, 1]
    assert found[5]["mlir"] is None
    assert answer(response, "none")["graph"] == response["graph"]
    assert "dumps" not in answer(step(), "formation")


def test_dumps_need_json_and_have_a_limit(monkeypatch):
    assert refusal(step(), dump=True, format="mlir").code == "bad-option"
    monkeypatch.setattr(dumps, "MOST_CHARACTERS", 100)
    assert refusal(step(), dump=True).code == "too-large"


def test_a_cluster_of_an_inner_module_is_left_out():
    source = """module { module {
      func.func private @step() { return }
      func.func @main() {
        "tf_device.cluster_func"() {func = @step} : () -> ()
        return
      }
    } }"""
    assert answer(source, "none")["report"]["clusters"] == []


def test_variables_of_a_keras_step_have_the_names_of_its_layers():
    source = (Path(__file__).parents[1] / "models/k2_fit.pb.gz").read_bytes()
    (cluster,) = answer(source, "partition", full_report=True)["report"]["clusters"]
    names = cluster["variables_written"]["names"]
    assert {"conv2d/kernel", "Adam/m/conv2d/kernel", "batch_normalization/gamma"} <= set(names)
    assert not [each for each in names if "handle" in each or "while" in each]


def test_ops_on_the_host_are_listed_with_the_cause():
    graph = step(
        node("meta", "TPUReplicateMetadata", types=[], num_replicas=2, allow_soft_placement=True),
        node("scaled", "Mul", "x", "two", _xla_outside_compilation="0"),
        node("text", "AsString", "y", types=["tensor<4x!tf_type.string>"]),
        fetch=["^text"],
    )
    report = answer(graph, "partition")["report"]
    reasons = {each["node"]: each["reason"] for each in report["moved_to_host"]}
    assert reasons.pop("scaled") == "the graph marks it for outside compilation"
    assert reasons.pop("text").endswith("so it runs on the host")
    assert (reasons, report["counts"]["moved_to_host"]) == ({}, 2)


def test_kept_nodes_are_grouped_by_reason():
    source = (Path(__file__).parents[1] / "models/k2_fit.pb.gz").read_bytes()
    whole = answer(source, "partition", full_report=True)["report"]
    groups = whole["kept_by_reason"]
    assert 0 < len(groups) == whole["counts"]["kept_by_reason"] < 5
    assert sorted(n for each in groups for n in each["nodes"]) == sorted(
        each["node"] for each in whole["kept"]
    )
    cut = answer(source, "partition")["report"]["kept_by_reason"]
    assert [each["count"] for each in cut] == [len(each["nodes"]) for each in groups]


def test_a_handle_that_leaves_only_its_cluster_is_not_hoisted():
    held = "tensor<!tf_type.resource<tensor<4xf32>>>"
    graph = step(
        node("handle", "VarHandleOp", types=[held], shared_name="v"),
        node("read", "ReadVariableOp", "handle"),
    )
    assert answer(graph, "formation,hoist-handles")["report"]["hoisted"] == []


@pytest.mark.parametrize(
    ("argument", "handle"),
    [
        ('%v: HANDLE {tf._variable_name = "dense/kernel"}', ""),
        ("", '%v = "tf.VarHandleOp"() {shared_name = "dense/kernel"} : () -> HANDLE'),
    ],
)
def test_a_variable_keeps_its_name_through_a_call(argument, handle):
    source = f"""
    func.func @main({argument}) {{
      {handle}
      "tf.StatefulPartitionedCall"(%v) {{f = @step}} : (HANDLE) -> ()
      return
    }}
    func.func private @step(%unknown: HANDLE) {{
      "tf_device.cluster"() ({{
        %r = "tf.ReadVariableOp"(%unknown) : (HANDLE) -> tensor<f32>
        tf_device.return
      }}) : () -> ()
      return
    }}""".replace("HANDLE", "tensor<!tf_type.resource<tensor<f32>>>")
    (cluster,) = answer(source, "none")["report"]["clusters"]
    assert cluster["variables_read"]["names"] == ["dense/kernel"]
