import pytest

from tests.inference.support import constant, function, module_of, node, variable
from tests.support import load, named, refusal

ARGS = {"x": "tensor<4x6xf32>", "v": variable(3)}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (node("n = Less x x"), ["4x6xi1"]),
        (node("n = Shape x"), ["2xi32"]),
        (node("n = ShapeN x x"), ["2xi32", "2xi32"]),
        (node("n = Cast x", DstT={"type": "bf16"}), ["4x6xbf16"]),
        (node("n = Split one x", num_split=2), ["4x3xf32", "4x3xf32"]),
        (node("n = ConcatV2 x x one"), ["4x12xf32"]),
        (node("n = ReadVariableOp v"), ["3xf32"]),
        (node("n = Placeholder", dtype={"type": "f32"}, shape={"shape": [2]}), ["2xf32"]),
        (node("n = AssignVariableOp v x"), []),
    ],
)
def test_a_node_gets_the_types_that_it_omits(given, expected):
    module = load(module_of(function("main", ARGS, [constant("one", 1), given])))
    found = [each.type.text for each in named(module, "n").results]
    assert found == [f"tensor<{each}>" for each in expected]


def test_the_nodes_of_a_graph_may_come_in_any_order():
    args = function("main", ARGS, [])["args"]
    nodes = [node("b = Neg a"), node("a = Neg x")]
    module = load(module_of({"name": "main", "args": args, "graph": nodes, "fetch": ["b"]}))
    assert module.functions[0].result_types[0].text == ARGS["x"]


def test_an_open_dtype_is_refused_with_the_attribute_that_would_tell_it():
    found = refusal(module_of(function("main", ARGS, [node("n = Cast x")])))
    assert (found.code, found.nodes) == ("missing-types", ["n"])
    assert "DstT" in found.fix
