"""The graph in a TensorFlow.js model.json."""

import copy

from tests.formats.graphdefs import exported
from tests.support import answer, refusal

FLOAT = {"type": "DT_FLOAT"}
EMPTIED = {"tensor": {"dtype": "DT_FLOAT", "tensorShape": {"dim": [{"size": "2"}]}}}
MODEL = {
    "format": "graph-model",
    "generatedBy": "2.15.0",
    "modelTopology": {
        "node": [
            {"name": "x", "op": "Placeholder", "attr": {"dtype": FLOAT}},
            {"name": "w", "op": "Const", "attr": {"dtype": FLOAT, "value": EMPTIED}},
            {"name": "y", "op": "Mul", "input": ["x", "w"], "attr": {"T": FLOAT}},
        ],
        "library": {},
        "versions": {"producer": 1645},
    },
    "weightsManifest": [
        {"paths": ["shard.bin"], "weights": [{"name": "w", "shape": [2], "dtype": "float32"}]}
    ],
}


def test_weights_become_inputs_and_not_zeros():
    nodes = {each.name: each for each in exported(MODEL).node}
    assert [nodes[name].op for name in "xwy"] == ["Placeholder", "Placeholder", "Mul"]
    assert [each.size for each in nodes["w"].attr["shape"].shape.dim] == [2]
    assert [each["code"] for each in answer(MODEL, "none")["diagnostics"]] == ["weights-left-out"]


def test_an_error_points_into_the_file():
    model = copy.deepcopy(MODEL)
    model["modelTopology"]["node"][2]["input"][0] = "z"
    assert refusal(model).place.pointer == "/modelTopology/node/2"


def test_a_layers_model_is_no_graph():
    said = refusal({"format": "layers-model", "modelTopology": {"model_config": {}}})
    assert said.code == "not-a-graph"
    assert "Keras" in said.message


def test_a_weight_of_an_impossible_size_is_refused():
    model = copy.deepcopy(MODEL)
    model["weightsManifest"][0]["weights"][0]["shape"] = [2**63]
    assert refusal(model).place.pointer == "/weightsManifest/0/weights/0/shape/0"
