"""Wrapping ops in a region keeps their uses and their control edges."""

from partitioner.dialects import device, executor
from partitioner.ops.verify import verify
from partitioner.rewrite.regions import bypass_outer_results, wrap_each, wrap_in_region
from partitioner.rewrite.rewriter import Rewriter
from tests.support import load

CHAIN = """func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  %b = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
  %c = "tf.Exp"(%b) : (tensor<f32>) -> tensor<f32>
  %d = "tf.AddV2"(%a, %c) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %d : tensor<f32>
}"""
GRAPH = """func.func @main() {
  tf_executor.graph {
    %a = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %b = tf_executor.island(%a) wraps "tf.NoOp"() : () -> ()
    tf_executor.fetch %b : !tf_executor.control
  }
  return
}"""


def test_a_value_that_is_used_on_both_sides_is_returned_only_for_the_outer_user():
    module = load(CHAIN)
    a, b, c, d, _ = module.functions[0].body.ops
    cluster = wrap_in_region([a, b, c], device.CLUSTER, a)
    verify(module)
    assert b.operands == a.results
    assert cluster.body.terminator.operands == [a.result, c.result]
    assert d.operands == cluster.results


def test_a_result_that_only_passes_through_is_bypassed():
    module = load(CHAIN)
    a, b, c, _, _ = module.functions[0].body.ops
    launch = wrap_in_region([b], device.CLUSTER, b)
    launch.body.terminator.set_operands([a.result])
    bypass_outer_results(launch)
    verify(module)
    assert (launch.results, c.operands) == ([], a.results)


def test_wrapped_nodes_hand_their_edges_to_their_islands():
    module = load(GRAPH)
    a, b, fetch = module.body.find(executor.GRAPH)[0].body.ops
    first, second = wrap_each([a, b], executor.ISLAND, Rewriter())
    verify(module)
    assert [list(op.controls) for op in (b, second, fetch)] == [[], [first], [second]]
