"""How a function's nodes name their inputs, what old Placeholders mean, and what is fed."""

import pytest

from partitioner.diagnostics import PartitionError
from tests.formats.graphdefs import FLOAT, as_mlir, exported, library, node, placeholder

SIGNATURE = (
    'name: "f" input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT }'
)
NEG = node("m", "Neg", "a", T=FLOAT)
UNPACK = node("m", "Unpack", "a", T=FLOAT, num="i: 3")
X = placeholder("x")
CHAIN = X + node("c", "Neg", "x", T=FLOAT) + node("y", "Abs", "c", T=FLOAT)
SPLIT = X + node("c", "Unpack", "x", T=FLOAT, num="i: 2") + node("y", "Abs", "c:1", T=FLOAT)


def calling(*nodes, returns="n:y:0"):
    ret = f'ret {{ key: "b" value: "{returns}" }}'
    return X + node("y", "f", "x") + library(SIGNATURE, *nodes, ret)


def function_of(source):
    (function,) = exported(source).library.function
    return {each.name: list(each.input) for each in function.node_def}, function.ret["b"]


def nodes_of(source, pipeline="none", **options):
    graph = exported(source, pipeline, **options)
    return {each.name: (each.op, *each.input) for each in graph.node}


@pytest.mark.parametrize(
    ("inputs", "wanted"),
    [(["m:y"], ["m:y:0"]), (["m:y:0", "^a"], ["m:y:0"]), (["a:0", "^a", "^m"], ["a", "^m"])],
)
@pytest.mark.parametrize("order", [1, -1])
def test_spellings_of_an_input(inputs, wanted, order):
    nodes = [NEG, node("n", "Abs", *inputs, T=FLOAT)][::order]
    assert function_of(calling(*nodes))[0]["n"] == wanted


def test_an_output_without_an_index_is_all_its_tensors():
    total = node("n", "AddN", "a", "m:output", T=FLOAT, N="i: 4")
    inputs, returned = function_of(calling(UNPACK, total, returns="n:sum"))
    assert inputs["n"] == ["a", "m:output:0", "m:output:1", "m:output:2"]
    assert returned == "n:sum:0"


def test_an_output_of_a_custom_op_needs_no_index():
    source = calling(node("m", "Custom", "a"), node("n", "Abs", "m:out", T=FLOAT))
    assert function_of(source)[0]["n"] == ["m:out:0"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (calling(NEG, node("n", "Abs", "m:z", T=FLOAT)), "has the outputs `y`"),
        (calling(NEG, node("n", "Abs", "a", "^b", T=FLOAT)), "no node has that name"),
        (calling(UNPACK, node("n", "Abs", "m:output", T=FLOAT)), "needs 1 input and has 3"),
        (calling(UNPACK, returns="m:output"), "returns no f32"),
        (CHAIN + node("z", "Abs", "c:y", T=FLOAT), "has 1 output"),
    ],
)
def test_a_wrong_reference_is_refused(source, words):
    with pytest.raises(PartitionError, match=words):
        as_mlir(source)


@pytest.mark.parametrize(
    ("op", "versions", "is_scalar"),
    [
        ("Placeholder", "", False),
        ("Placeholder", "versions { producer: 21 }", False),
        ("Placeholder", "versions { producer: 22 }", True),
        ("PlaceholderV2", "versions { producer: 21 }", True),
    ],
)
def test_an_empty_shape_is_unknown_for_old_producers(op, versions, is_scalar):
    source = node("x", op, dtype=FLOAT, shape="shape {}") + node("y", "Neg", "x", T=FLOAT)
    source += versions
    assert f"%x: tensor<{'' if is_scalar else '*x'}f32>" in as_mlir(source)
    assert exported(source).node[0].attr["shape"].shape.unknown_rank != is_scalar


@pytest.mark.parametrize("pipeline", ["none", "flatten"])
@pytest.mark.parametrize("fetches", ["y", ""])
def test_a_fed_node_keeps_its_name(pipeline, fetches):
    nodes = nodes_of(CHAIN, pipeline, feeds="c", fetches=fetches)
    assert (nodes["c"], nodes["y"]) == (("Placeholder",), ("Abs", "c"))


def test_a_fed_node_is_not_fetched_unasked():
    assert 'control_outputs = "", inputs = "c,x", outputs = "y"' in as_mlir(CHAIN, feeds="c")


def test_a_fed_second_output_keeps_its_name():
    nodes = nodes_of(SPLIT, feeds="c:1", fetches="y")
    assert (nodes["c"], nodes["y"]) == (("IdentityN", "c/fed_1", "c/fed_1"), ("Abs", "c:1"))


def test_a_fed_node_that_is_fetched_too_keeps_its_op():
    nodes = nodes_of(SPLIT, feeds="c:1", fetches="y,c")
    assert (nodes["c"], nodes["y"]) == (("Unpack", "x"), ("Abs", "c/fed_1"))
