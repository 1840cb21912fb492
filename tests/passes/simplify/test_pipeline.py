"""What `simplify` tells of its work, and what it keeps for a graph's callers."""

from tests.support import answer, kinds, named, run

T = "tensor<4xf32>"
GRAPH = f"""
func.func @main(%x: {T}) -> ({T}, {T}) attributes {{
    tf.entry_function = {{inputs = "x", outputs = "a:0,out:0", control_outputs = ""}}}} {{
  %r:2 = tf_executor.graph {{
    %s, %0 = tf_executor.island wraps "tf.Shape"(%x) : ({T}) -> tensor<1xi32> loc("s")
    %v, %1 = tf_executor.island wraps "tf.Reshape"(%x, %s) : ({T}, tensor<1xi32>) -> {T} loc("v")
    %a, %2 = tf_executor.island wraps "tf.Neg"(%x) : ({T}) -> {T} loc("a")
    %b, %3 = tf_executor.island wraps "tf.Neg"(%v) : ({T}) -> {T} loc("b")
    %out, %4 = tf_executor.island wraps "tf.Identity"(%b) : ({T}) -> {T} loc("out")
    tf_executor.fetch %a, %out : {T}, {T}
  }}
  return %r#0, %r#1 : {T}, {T}
}}"""


def test_a_fetched_node_keeps_its_name():
    module, _ = run(GRAPH, "simplify")
    assert kinds(named(module, "out").block) == ["tf.Neg", "tf.Identity"]
    assert named(module, "out").operands == named(module, "a").results


def test_each_node_that_goes_has_a_reason():
    reasons = {each.node: each.reason for each in run(GRAPH, "simplify")[1].decisions[::-1]}
    assert reasons == {
        "s": "it was folded into the constant 4",
        "v": "it only passes on `x`",
        "b": "it computes the same as `a`, which takes its place",
    }


def test_the_answer_has_no_warning():
    assert answer(GRAPH, "simplify")["diagnostics"] == []
