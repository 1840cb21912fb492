"""What a picture holds: its boxes, edges, marks, problems and folds."""

import json
from collections import Counter

import pytest

from partitioner.diagnostics import MalformedInputError
from partitioner.picture.folding import MOST_CHILDREN
from partitioner.picture.model import LEAVES, NONE
from tests.picture.graphs import ROOT, chain, example, layered_names, view_of
from tests.support import load


def find(items, name, op=None):
    (found,) = [each for each in items if each.name == name and op in (None, each.op)]
    return found


def boxes_around(items, item, field="role"):
    if item.parent == NONE:
        return []
    box = items[item.parent]
    return [*boxes_around(items, box, field), getattr(box, field)]


def blamed(view):
    stories = view["problems"][0]["stories"]
    return [each for each in view["before"] if each.story in stories]


@pytest.mark.parametrize("pipeline", ["partition", "bridge"])
def test_regions_nest_and_moves_are_marked(pipeline):
    view = view_of(example("step"), pipeline=pipeline)
    before, after = view["before"], view["after"]
    assert boxes_around(before, find(before, "logits")) == ["function"]
    assert boxes_around(after, find(after, "logits")) == ["function", "replicate", "cluster"]
    assert {(each.name, each.op, each.move) for each in after if each.move} == {
        ("weights/read", "tf.ReadVariableOp", "hoisted"),
        ("update", "tf.AssignVariableOp", "sunk"),
    }
    write = find(after, "update", "tf.AssignVariableOp")
    assert [after[each].op for each in write.inputs] == ["", "tf.Sub"]
    assert (find(before, "update").story, find(before, "update").move) == (write.story, "sunk")
    assert "sunk below the replicate" in view["stories"][write.story]


def test_a_host_region_is_joined_to_its_cluster():
    after = view_of(example("host"))["after"]
    assert boxes_around(after, find(after, "text", "tf.AsString"))[-1] == "host"
    (send,) = find(after, "TPU → host", "tf._XlaRecvAtHostV2").transfers
    assert boxes_around(after, after[send])[-1] == "cluster"
    assert "metadata" not in [each.name for each in after]


@pytest.mark.parametrize("pipeline", ["none", "partition", "runtime"])
def test_the_mesh_is_known_only_with_a_topology(pipeline):
    (mesh,) = view_of(example("step"), pipeline=pipeline, topology="v3-8")["meshes"]
    assert (mesh["cluster"], mesh["replicas"]) == ("step", 2)
    is_placed = pipeline != "none"
    assert len(mesh["cores"]) == 8 * is_placed
    assert mesh["assigned"] == [[[0, 0, 0, 0]], [[0, 0, 0, 1]]] * is_placed


def test_a_refused_graph_is_drawn_as_it_came():
    view = view_of(example("cycle"))
    assert view["after"] is None
    assert view["problems"][0]["diagnostic"]["code"] == "cluster-cycle"
    assert [each.name for each in blamed(view)] == ["hidden", "hiddens", "total", "share"]


@pytest.mark.parametrize(
    "op",
    [
        '"tf.Relu"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>',
        '"tf_device.replicate"(%x) ({ "tf.NoOp"() : () -> () }) : (tensor<f32>) -> tensor<f32>',
        '"tf_device.replicate"() ({ ^bb0(%a: tensor<f32>): tf_device.return %a : tensor<f32> })'
        " {n = 9999999999 : i64} : () -> tensor<f32>",
        '"tf_device.cluster"() ({ }) : () -> tensor<f32>',
        '"tf_device.launch"() : () -> tensor<f32>',
        '"tf_device.cluster_func"() {func = @missing} : () -> tensor<f32>',
    ],
)
def test_an_invalid_graph_is_drawn(op):
    view = view_of(f"func.func @main(%x: tensor<f32>) {{\n %bad = {op}\n return }}")
    assert view["after"] is None
    assert [each.op for each in blamed(view)] == [op.split('"')[1]]


def test_an_error_marks_only_the_function_that_has_it():
    graph, broken = chain(["a"]), chain(["a"], "other", "second")["functions"][0]
    broken["graph"][2]["inputs"] *= 2
    graph["functions"].append(broken)
    view = view_of(graph)
    assert [boxes_around(view["before"], each, "name") for each in blamed(view)] == [["second"]]


def test_what_cannot_be_read_is_an_error():
    with pytest.raises(MalformedInputError):
        view_of("{")


def test_scopes_fold_by_name():
    after = view_of(chain(layered_names(5, 3, 20)))["after"]
    names = boxes_around(after, find(after, "layer3/block1/op7"), "name")
    assert names[-2:] == ["layer3", "block1"]


@pytest.mark.parametrize(
    "names",
    [
        [f"outputs_{index}" for index in range(3000)],
        layered_names(100, 1, 20),
        layered_names(2, 300, 3),
        ["a/" * 2000 + str(index) for index in range(100)],
    ],
    ids=["no scopes", "many layers", "small scopes", "deep scopes"],
)
def test_no_box_opens_to_a_crowd(names):
    view = view_of(chain(names))
    for items in (view["before"], view["after"]):
        assert max(Counter(each.parent for each in items).values()) <= MOST_CHILDREN
        assert [each.name for each in items if each.op == "tf.Relu"] == names


@pytest.mark.parametrize("pipeline", ["partition", "bridge", "runtime", "auto"])
@pytest.mark.parametrize(
    "model", sorted((ROOT / "tests/models").glob("*.mlir.gz")), ids=lambda path: path.name
)
def test_every_op_of_a_model_is_drawn(model, pipeline):
    view = view_of(model.read_bytes(), pipeline=pipeline)
    kinds = Counter(op.kind for op in load(model.read_bytes()).walk() if op.kind.startswith("tf."))
    assert Counter(each.op for each in view["before"] if each.op.startswith("tf.")) == kinds
    for items in (view["before"], view["after"] or []):
        ends = {end for each in items for end in each.inputs + each.controls + each.transfers}
        assert all(items[end].role in LEAVES for end in ends)


def test_a_read_that_only_left_the_cluster_is_not_marked_as_hoisted():
    view = view_of((ROOT / "tests/models/mirrored_variables.mlir.gz").read_bytes())
    after = view["after"]
    reads = [each for each in after if each.op == "tf.ReadVariableOp"]
    assert {(boxes_around(after, each)[-1], each.move) for each in reads} == {("replicate", "")}


@pytest.mark.parametrize("pipeline", ["partition", "bridge"])
def test_each_cluster_has_its_own_transfers(pipeline):
    graph = example("host")
    second = json.dumps(graph["functions"][0]).replace("main", "second").replace("step", "other")
    graph["functions"].append(json.loads(second))
    after = view_of(graph, pipeline=pipeline)["after"]
    edges = [(after[sender], each) for each in after for sender in each.transfers]
    assert len(edges) == 4
    for ends in edges:
        assert len({boxes_around(after, each, "name")[0] for each in ends}) == 1


def test_after_compilation_each_replica_transfers_to_its_own_execute_op():
    after = view_of(example("host"), pipeline="runtime", topology="v3-8")["after"]
    executes = [index for index, each in enumerate(after) if each.op == "tf.TPUExecute"]
    receives = [each for each in after if each.name == "TPU → host"]
    assert [each.transfers for each in receives] == [[each] for each in executes]
    sends = [[index] for index, each in enumerate(after) if each.name == "host → TPU"]
    assert [after[each].transfers for each in executes] == sends


@pytest.mark.parametrize("model", ["mlp_train", "mirrored_variables", "k2_fit"])
def test_every_op_of_the_runtime_is_explained_and_the_programs_stay_in_sight(model):
    source = (ROOT / f"tests/models/{model}.mlir.gz").read_bytes()
    view = view_of(source, pipeline="runtime", topology="v3-8")
    after = view["after"]
    ops = [each for each in after if each.op.startswith("tf.")]
    assert [each.op for each in ops if each.story == NONE or not view["stories"][each.story]] == []
    compile_op = find(after, "", "tf._TPUCompileMlir")
    assert boxes_around(after, compile_op)[-1] == "function"
    compiled = view["made_for"][str(compile_op.story)]
    assert "tf.MatMul" in {each.op for each in view["before"] if each.story in compiled}
    statuses = [each for each in view["before"] if each.op == "tf.TPUCompilationResult"]
    assert not any("stays in the replicate" in view["stories"][each.story] for each in statuses)
