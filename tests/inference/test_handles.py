import pytest

from tests.inference.support import (
    ANY,
    HANDLE,
    function,
    module_of,
    node,
    refined,
    sizes,
    variable,
)
from tests.support import refusal

FOUR = "tensor<4xf32>"
READ = node("r = ReadVariableOp v", ANY)


def held(module):
    return module.functions[0].args[0].type.subtypes[0].text


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        (node("u = ReadVariableOp same", FOUR), FOUR),
        (node("u = AssignAddVariableOp same x"), FOUR),
        (node("u = ResourceApplyGradientDescent same rate x"), FOUR),
        (node("u = AssignVariableOp same x"), ANY),
        (node("u = RngSkip same n n"), "tensor<?xi64>"),
    ],
)
def test_a_use_types_the_handle(use, expected):
    args = {"v": HANDLE, "x": FOUR, "rate": "tensor<f32>", "n": "tensor<i64>"}
    assert held(refined(function("main", args, [node("same = Identity v"), use]))) == expected


def test_a_read_in_a_callee_types_the_callers_handle():
    callee = function("f", {"h": HANDLE}, [node("inner = ReadVariableOp h", FOUR)])
    nodes = [node("c = StatefulPartitionedCall v", f={"symbol": "f"}), READ]
    assert sizes(refined(function("main", {"v": HANDLE}, nodes), callee), "r") == "4"


def test_a_partitioned_variable_gives_each_handle_a_shard():
    nodes = [
        node("whole = TPUPartitionedInputV2 v w", HANDLE, partition_dims=[2]),
        node("u = ReadVariableOp whole", FOUR),
    ]
    assert held(refined(function("main", {"v": HANDLE, "w": HANDLE}, nodes))) == "tensor<2xf32>"


@pytest.mark.parametrize(
    ("value", "attrs", "expected"),
    [
        (FOUR, {}, "4"),
        ("tensor<5xf32>", {}, "?"),
        (ANY, {}, "*"),
        (ANY, {"validate_shape": True}, "4"),
    ],
)
def test_a_write_in_a_callee_may_resize_a_variable(value, attrs, expected):
    write = node("w = AssignVariableOp h a", **attrs)
    callee = function("f", {"h": variable(4), "a": value}, [write])
    nodes = [
        node("c = StatefulPartitionedCall v x", f={"symbol": "f"}),
        node("same = Identity v", variable(4)),
        node("r = ReadVariableOp same", ANY),
    ]
    module = refined(function("main", {"v": variable(4), "x": value}, nodes), callee)
    assert sizes(module, "r") == expected


def test_an_update_from_the_variable_itself_keeps_its_shape():
    nodes = [READ, node("n = Neg r", ANY), node("w = AssignVariableOp v n")]
    assert sizes(refined(function("main", {"v": variable(4)}, nodes)), "r") == "4"


def test_a_write_reaches_another_handle_of_the_same_name():
    nodes = [node(f"{name} = VarHandleOp", variable(4), shared_name="a") for name in "vw"]
    nodes += [node("write = AssignVariableOp w x"), READ]
    assert sizes(refined(function("main", {"x": "tensor<5xf32>"}, nodes)), "r") == "?"


def test_an_unknown_op_may_resize_a_variable():
    nodes = [node("u = MyOwnOp v"), READ]
    assert sizes(refined(function("main", {"v": variable(4)}, nodes)), "r") == "*"


def test_a_read_behind_a_write_says_nothing_of_one_before_it():
    nodes = [READ, node("w = AssignVariableOp v x"), node("later = ReadVariableOp v", FOUR)]
    assert sizes(refined(function("main", {"v": HANDLE, "x": FOUR}, nodes)), "r") == "*"


MAIN = function(
    "main",
    {"v": HANDLE, "w": HANDLE, "x": "tensor<?x3xf32>"},
    [READ, node("q = ReadVariableOp w", FOUR), node("n = Neg x", ANY)],
)


def test_the_option_gives_sizes_to_inputs_and_variables():
    module = refined(MAIN, shapes="x=8x?, v=")
    assert (sizes(module, "n"), sizes(module, "r")) == ("8x3", "")


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        ("x", "not a name with"),
        ("x=2x", "not a name with"),
        ("z=2", "no input"),
        ("x=8x4", "[?, 3]"),
        ("w=5", "[4]"),
    ],
)
def test_a_wrong_option_is_refused(shapes, words):
    found = refusal(module_of(MAIN), "infer-shapes", shapes=shapes)
    assert found.code == "bad-option"
    assert words in found.message


def test_a_callee_that_resizes_a_variable_does_not_trust_its_own_argument():
    nodes = [node("w = AssignVariableOp v a"), READ]
    callee = function("f", {"v": variable(4), "a": "tensor<5xf32>"}, nodes)
    call = node("c = StatefulPartitionedCall h x", f={"symbol": "f"})
    main = function("main", {"h": variable("?"), "x": "tensor<5xf32>"}, [call])
    assert sizes(refined(main, callee), "r") == "?"
