import pytest

from partitioner.analysis.compile_time import compile_time_values
from tests.support import load

LOOP = """
!i = tensor<1xi32>
!t = tensor<*xf32>
!b = tensor<i1>
!v = tensor<!tf_type.resource>
func.func @main(%x: !t, %v: !v, %passed: !i, %stored: !i, %limit: !i, %unused: !i, %data: !t) {
  %r:3 = "tf.WhileRegion"(%x, %x, %x) ({
  ^bb0(%a: !t, %b: !t, %c: !t):
    %go = "tf.Less"(%limit, %limit) : (!i, !i) -> !b
    "tf.Yield"(%go) : (!b) -> ()
  }, {
  ^bb0(%a: !t, %b: !t, %c: !t):
    %read = "tf.ReadVariableOp"(%v) : (!v) -> !i
    %carried = "tf.Cast"(%a) : (!t) -> !i
    %size = "tf.AddV2"(%read, %carried) : (!i, !i) -> !i
    %y = "tf.Reshape"(%data, %size) : (!t, !i) -> !t
    "tf.AssignVariableOp"(%v, %stored) : (!v, !i) -> ()
    %p = "tf.Cast"(%passed) : (!i) -> !t
    %u = "tf.Cast"(%unused) : (!i) -> !t
    "tf.Yield"(%p, %u, %y) : (!t, !t, !t) -> ()
  }) {is_stateless = false} : (!t, !t, !t) -> (!t, !t, !t)
  return
}"""


@pytest.mark.parametrize(
    ("index", "needer"),
    [(2, "tf.Reshape"), (3, "tf.Reshape"), (4, "tf.WhileRegion"), (5, None), (6, None)],
    ids=["carried", "stored for the next iteration", "verdict", "carried and unused", "data"],
)
def test_needs_follow_the_values_of_a_loop(index, needer):
    function = load(LOOP).functions[0]
    found = compile_time_values(function.body).get(function.args[index])
    assert (found and found.kind) == needer
