import itertools

import pytest

from partitioner.inference.solver import infer_shapes
from tests.inference.support import (
    ANY,
    FLAG,
    constant,
    function,
    module_of,
    node,
    refined,
    sizes,
)
from tests.support import load, named, run

X = {"x": "tensor<2x3xf32>", "y": "tensor<5x3xf32>", "p": FLAG, "i": "tensor<i32>"}
NEGATE = function("negate", {"a": ANY}, [node("n = Neg a", ANY)], "n")
DOUBLE = function("double", {"a": ANY}, [constant("k", 0), node("d = ConcatV2 a a k", ANY)], "d")
GO_ON = function("go_on", {"a": ANY}, [node("more = test.More", FLAG)], "more")


def symbol(name):
    return {"symbol": name}


def call(text, callee):
    name, operand = text.split()
    return node(f"{name} = PartitionedCall {operand}", ANY, f=symbol(callee))


def test_a_call_has_the_type_that_its_callee_returns():
    module = refined(function("main", X, [call("c x", "negate")], "c"), NEGATE)
    assert sizes(module, "c") == sizes(module, "n") == "2x3"
    assert module.functions[0].result_types[0].shape == (2, 3)


def test_a_function_called_with_two_shapes_keeps_what_they_share():
    nodes = [call("c x", "negate"), node("after = Neg c", ANY), call("e y", "negate")]
    module = refined(function("main", X, nodes), NEGATE)
    assert {sizes(module, each) for each in ("c", "after", "e", "n")} == {"?x3"}


def test_a_public_function_may_be_called_with_anything():
    main = function("main", X, [call("c x", "negate")])
    assert sizes(refined(main, NEGATE | {"visibility": "public"}), "n") == "*"


@pytest.mark.parametrize(("other", "expected"), [("negate", "2x3"), ("double", "?x3")])
def test_a_branch_gives_what_its_paths_share(other, expected):
    first, second = symbol("negate"), symbol(other)
    nodes = [
        node("if = If p x", ANY, then_branch=first, else_branch=second, is_stateless=True),
        node("case = Case i x", ANY, branches=[first, second], is_stateless=True),
    ]
    module = refined(function("main", X, nodes), NEGATE, DOUBLE)
    assert sizes(module, "if") == sizes(module, "case") == expected


@pytest.mark.parametrize("form", ["", "tf-functional-control-flow-to-regions,inline,"])
@pytest.mark.parametrize(("body", "expected"), [("negate", "2x3"), ("double", "?x3")])
def test_a_loop_keeps_the_sizes_that_no_round_changes(form, body, expected):
    loop = node("w = While x", ANY, cond=symbol("go_on"), body=symbol(body), is_stateless=False)
    main = function("main", X, [loop, node("after = Neg w", ANY)], "after")
    module, _ = run(module_of(main, NEGATE, DOUBLE, GO_ON), form + "refine-types")
    assert sizes(module, "after") == expected


def test_a_counter_is_no_constant():
    scalar = {"a": "tensor<i32>"}
    step = function("step", scalar, [constant("one", 1), node("next = AddV2 a one")], "next")
    go_on = function("go_on", scalar, [node("more = test.More", FLAG)], "more")
    callees = {"cond": symbol("go_on"), "body": symbol("step"), "is_stateless": False}
    nodes = [constant("zero", 0), node("w = While zero", "tensor<i32>", **callees)]
    module = load(module_of(function("main", {}, nodes), step, go_on))
    assert {value.op.name for value in infer_shapes(module).elements} == {"zero", "one"}


def test_recursion_widens_the_argument():
    nodes = [constant("k", 0), node("d = ConcatV2 a a k", ANY), call("again d", "grow")]
    grow = function("grow", {"a": ANY}, nodes, "again")
    module = refined(function("main", X, [call("c x", "grow")]), grow)
    assert (sizes(module, "d"), sizes(module, "c")) == ("?x3", "*")


@pytest.mark.parametrize(("depth", "expected"), [(50, "2x3"), (1500, "*")])
def test_a_chain_of_calls_cannot_overflow_the_stack(depth, expected):
    names = [f"f{index}" for index in range(depth)] + ["negate"]
    pairs = itertools.pairwise(names)
    chain = [function(name, {"a": ANY}, [call("r a", then)], "r") for name, then in pairs]
    module = load(module_of(function("main", X, [call("c x", "f0")]), *chain, NEGATE))
    infer_shapes(module)
    assert sizes(module, "c") == expected


def test_func_call_keeps_the_exact_types_of_its_callee():
    nodes = [node("a = Neg x", ANY), node("b = Neg y", ANY)]
    nodes += [node(f"c{v} = func.call {v}", ANY, callee=symbol("negate")) for v in "ab"]
    module = refined(function("main", X, nodes), NEGATE)
    assert named(module, "a").result.type is module.functions[1].args[0].type


def test_a_partitioned_tpu_call_gives_what_its_callee_returns():
    callee = function("f", {"a": "tensor<2xf32>"}, [node("n = Neg a", ANY)], "n")
    nodes = [node("c = TPUPartitionedCall a i", ANY, f=symbol("f"))]
    module = refined(function("main", {"a": ANY, "i": "tensor<?xi32>"}, nodes), callee)
    assert sizes(module, "c") == "2"


@pytest.mark.parametrize(("other", "expected"), [("x", "2x3"), ("y", "?x3")])
def test_a_merge_gives_what_its_inputs_share(other, expected):
    nodes = [
        node("s = tf_executor.Switch x p", ANY, ANY),
        node(f"t = tf_executor.Switch {other} p", ANY, ANY),
        node("m = tf_executor.Merge s t:1", ANY, "tensor<i32>"),
    ]
    main = function("main", X, [])
    main = {"name": "main", "args": main["args"], "graph": nodes, "fetch": ["m"]}
    assert sizes(refined(main), "m") == expected


def test_types_pass_through_a_replicate_and_a_cluster():
    source = """
    func.func @main(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) {
      %r:2 = tf_device.replicate([%x, %y] as %a: tensor<2x3xf32>) {n = 2 : i32} {
        %c = "tf_device.cluster"() ({
          %n = "tf.Neg"(%a) : (tensor<2x3xf32>) -> tensor<*xf32>
          tf_device.return %n : tensor<*xf32>
        }) : () -> tensor<*xf32>
        tf_device.return %c : tensor<*xf32>
      }
      return
    }"""
    assert sizes(run(source, "refine-types")[0], "r", 1) == "2x3"


def shape_values(nodes):
    module = load(module_of(function("main", X, [constant("zero", 0), *nodes])))
    return infer_shapes(module).elements.get(named(module, "s").result)


@pytest.mark.parametrize(("declared", "expected"), [("tensor<2x3xf32>", None), (ANY, (None, 3))])
def test_a_padded_size_is_not_the_value_of_a_shape(declared, expected):
    nodes = [
        node("d = XlaSetDynamicDimensionSize x zero i", declared),
        node("n = Neg d", declared),
        node("s = Shape n"),
    ]
    assert shape_values(nodes) == expected


@pytest.mark.parametrize(("padding", "expected"), [(["map"], None), ([], (2, 3))])
def test_a_padding_map_hides_the_sizes_of_the_inputs(padding, expected):
    nodes = [
        node("meta = TPUReplicateMetadata", num_replicas=1, padding_map=padding),
        node("r = TPUReplicatedInput x"),
        node("s = Shape r"),
    ]
    assert shape_values(nodes) == expected


def test_a_function_without_callers_takes_the_types_of_the_copy_that_replaced_it():
    copy = function("negate_rewritten", {"a": ANY}, [], "a")
    module = refined(function("main", X, [call("c x", "negate_rewritten")]), copy, NEGATE, DOUBLE)
    assert (sizes(module, "n"), sizes(module, "d")) == ("2x3", "*")
