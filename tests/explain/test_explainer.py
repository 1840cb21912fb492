import gzip
from pathlib import Path

import pytest

from partitioner.diagnostics import UsageError
from partitioner.explain import Explainer, Trail, explain_all
from partitioner.options import Options
from partitioner.passes.base import Context
from partitioner.passes.manager import PassManager
from partitioner.passes.registry import parse_pipeline
from tests.explain.graphs import node, step
from tests.support import load, run

MODELS = Path(__file__).parents[1] / "models"


def traced(source, pipeline="partition", **options):
    module, trail = load(source), Trail()
    context = Context(Options(**options), observers=[trail])
    PassManager(context, {}).run(module, parse_pipeline(pipeline))
    return module, context, trail


def explained(name, source=None, pipeline="partition"):
    return Explainer(*traced(source or step(), pipeline)).named(name)


@pytest.mark.parametrize(
    ("name", "where", "words"),
    [
        ("y", "cluster", "in the cluster `step`, on each of 2 replicas: it is tagged for that"),
        ("noise", "cluster", "`noise` stays in the replicate: RandomUniform draws anew for each"),
        ("x", "argument", "became an argument of the replicate: each of 2 replicas gets its own"),
        ("x0", "argument", "`x0` is an argument of the function `train`."),
        ("meta", "removed", "the cluster `step` has its attributes"),
        ("out", "removed", "it only marks an output"),
        ("dead", "removed", "`dead` was removed: no fetch needs it."),
        ("total", "host", "`total` runs on the host: it is tagged for no cluster."),
        ("read", "host", "It was hoisted out of the replicate"),
        ("update", "cluster", "`update` became AddV2 in the cluster"),
        ("update", "cluster", "Its AssignVariableOp was sunk below the replicate"),
        ("two", "cluster", "a constant's value. It also runs on the host."),
    ],
)
def test_a_node_is_explained(name, where, words):
    found = explained(name)
    assert (found.node, found.where) == (name, where)
    assert words in found.text


@pytest.mark.parametrize(
    "pipeline", ["formation", "bridge", "partition,tf-device-cluster-outlining"]
)
def test_a_cluster_is_known_in_any_form(pipeline):
    found = explained("y", pipeline=pipeline)
    assert (found.where, found.place) == ("cluster", "step")


def test_a_write_says_what_held_it_back():
    source = """func.func @main(%w: tensor<!tf_type.resource>, %a: tensor<f32>) {
      tf_device.replicate([%a, %a] as %x: tensor<f32>) {n = 2 : i32} {
        "tf.AssignVariableOp"(%w, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> () loc("save")
        %r = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource>) -> tensor<f32> loc("read")
        tf_device.return
      }
      return
    }"""
    text = explained("save", source, "tf-hoist-replicate-invariant-resource-writes").text
    assert text == "`save` was not sunk: `read` reads the variable after it."


@pytest.mark.parametrize("pipeline", ["partition", "runtime"])
def test_host_ops_and_lowering_leave_the_answers_true(pipeline):
    graph = step(node("y", "AddV2", "moved", "noise", _xla_outside_compilation="0"))
    graph["attrs"] = {"tf.versions": {"mlir": "{producer = 1 : i32}"}}
    found = explain_all(*traced(graph, pipeline, topology="v3-8"))
    places = [found[name].where for name in ("y", "moved", "meta", "x")]
    assert places == ["host-region", "cluster", "removed", "argument"]


def test_a_device_is_named():
    source = """func.func @main(%a: tensor<f32>) -> tensor<f32> {
      %far = "tf.Neg"(%a) {device = "/gpu:1"} : (tensor<f32>) -> tensor<f32>
      return %far : tensor<f32>
    }"""
    found = explained("far", source)
    assert (found.where, found.place) == ("launch", "/device:GPU:1")


def test_a_tag_is_no_cluster_until_one_is_formed():
    assert "the pipeline formed no such cluster" in explained("y", pipeline="none").text


@pytest.mark.parametrize("spelling", ["y:0", "^y", "%y", "y@train"])
def test_a_reference_names_its_node(spelling):
    assert explained(spelling).node == "y"


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(UsageError) as caught:
        explained("Nois")
    assert caught.value.diagnostics[0].fix == "Did you mean `noise`?"


def test_nodes_of_one_name_are_told_apart_by_function():
    source = """func.func private @f(%a: tensor<f32>) -> tensor<f32> {
      %n = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
      return %n : tensor<f32>
    }
    func.func @main(%a: tensor<f32>) -> tensor<f32> {
      %n = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
      return %n : tensor<f32>
    }"""
    found = explain_all(*traced(source, "none"))
    assert [(found[name].op, found[name].where) for name in ("n", "n@f")] == [
        ("tf.Neg", "host"),
        ("tf.Abs", "function"),
    ]


def test_without_a_trail_the_result_alone_is_explained():
    found = explain_all(*run(step(), "partition"))
    assert found["y"].where == "cluster"
    assert "dead" not in found


@pytest.mark.parametrize("model", ["mlp_train", "loop_train", "mirrored_variables", "v1_graph"])
def test_every_node_of_a_model_has_an_answer(model):
    module, context, trail = traced(gzip.decompress((MODELS / f"{model}.mlir.gz").read_bytes()))
    found = explain_all(module, context, trail).values()
    assert len(found) >= sum(bool(each.name) for each in trail.nodes.values())
    assert all(f"`{each.node}`" in each.text for each in found)
    assert {each.where for each in found if each.op == "tf.MatMul"} <= {"cluster", "removed"}


def test_each_replica_has_its_own_variable_of_a_packed_handle():
    handle = "tensor<!tf_type.resource<tensor<4xf32>>>"
    source = step(
        node("packed", "TPUReplicatedInput", "w", types=[handle], host=True, is_packed=True),
        node("x", "TPUReplicatedInput", "x0", host=True, is_packed=True),
        node("read", "ReadVariableOp", "packed"),
        node("update", "AssignAddVariableOp", "packed", "y", types=[]),
    )
    explainer = Explainer(*traced(source))
    assert "each of 2 replicas gets its own variable" in explainer.named("packed").text
    assert "gives each replica its own variable" in explainer.named("read").text
    assert "each of 2 replicas gets the same value" in explainer.named("x").text


@pytest.mark.parametrize(
    ("name", "inputs", "when"),
    [
        ("scaled", ["x", "x"], "it needs nothing of its cluster, so it runs first"),
        ("moved", ["scaled", "read"], "it runs beside its cluster, in the middle of a step"),
        ("last", ["y", "y"], "its cluster does not need it, so it runs last"),
    ],
)
def test_a_host_op_is_said_to_be_tagged(name, inputs, when):
    graph = step(
        node(name, "Mul", *inputs, _xla_outside_compilation="0"),
        node("also", "TPUReplicatedOutput", name, types=["tensor<4xf32>"] * 2, host=True),
        fetch=["also:0"],
    )
    assert explained(name, graph).text == (
        f"`{name}` runs in a host region, on each of 2 replicas:"
        f" it is tagged for outside compilation. It was moved: {when}."
    )


def test_an_op_with_no_kernel_is_not_said_to_be_tagged():
    graph = step(
        node("meta", "TPUReplicateMetadata", types=[], num_replicas=2, allow_soft_placement=True),
        node("text", "AsString", "scaled", types=["tensor<4x!tf_type.string>"]),
        node("moved", "StringToNumber", "text"),
    )
    text = explained("text", graph).text
    assert "kernel" in text
    assert "tagged" not in text
