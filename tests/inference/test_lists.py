import pytest

from tests.inference.support import ANY, FLAG, LIST, constant, function, node, refined, sizes

ARGS = {"x": "tensor<2x3xf32>", "y": "tensor<5x3xf32>", "i": "tensor<i32>", "p": FLAG}
START = [constant("any", -1), constant("n", 7), node("l = TensorListReserve any n", LIST)]


def test_a_loop_fills_a_list_whose_length_and_elements_are_then_known():
    args = {"a": LIST, "item": ANY, "at": "tensor<i32>"}
    body = function("body", args, [node("set = TensorListSetItem a at item", LIST)], "set item at")
    cond = function("cond", args, [node("more = test.More", FLAG)], "more")
    callees = {"cond": {"symbol": "cond"}, "body": {"symbol": "body"}, "is_stateless": False}
    nodes = [
        node("w = While l x i", *args.values(), **callees),
        node("s = TensorListStack w any", ANY),
    ]
    assert sizes(refined(function("main", ARGS, START + nodes), body, cond), "s") == "7x2x3"


@pytest.mark.parametrize(("second", "expected"), [("x", "2x3"), ("y", "?x3")])
def test_an_element_has_what_all_writes_share(second, expected):
    nodes = [
        node("a = TensorListPushBack l x", LIST),
        node(f"b = TensorListPushBack a {second}", LIST),
        node("e = TensorListGetItem b i any", ANY),
    ]
    assert sizes(refined(function("main", ARGS, START + nodes)), "e") == expected


def test_an_element_that_was_never_written_has_the_shape_that_the_read_asks_for():
    nodes = [
        constant("asked", [9, 3]),
        node("a = TensorListSetItem l i x", LIST),
        node("e = TensorListGetItem a i asked", ANY),
    ]
    assert sizes(refined(function("main", ARGS, START + nodes)), "e") == "?x3"


def test_an_optional_has_the_type_of_the_branch_that_gives_a_value():
    some = function("some", {"a": ANY}, [node("v = OptionalFromValue a", LIST)], "v")
    none = function("none", {"a": ANY}, [node("nothing = OptionalNone", LIST)], "nothing")
    branches = {"then_branch": {"symbol": "none"}, "else_branch": {"symbol": "some"}}
    nodes = [
        node("o = If p x", LIST, is_stateless=True, **branches),
        node("e = OptionalGetValue o", ANY),
    ]
    assert sizes(refined(function("main", ARGS, nodes), some, none), "e") == "2x3"


def test_a_tensor_array_gives_its_element_shape_to_its_reads():
    nodes = [
        node("a = TensorArrayV3 i", dtype={"type": "f32"}, element_shape={"shape": [2, 3]}),
        node("e = TensorArrayReadV3 a i a:1", ANY),
    ]
    assert sizes(refined(function("main", ARGS, nodes)), "e") == "2x3"
