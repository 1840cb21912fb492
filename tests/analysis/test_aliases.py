import pytest

from partitioner.analysis.aliases import Aliases, may_overlap
from tests.support import load, named

MODULE = """
!v = tensor<!tf_type.resource>
func.func @f(%a: !v, %b: !v, %c: !v {tf._resource_arg_unique_id = 1},
             %d: !v {tf._resource_arg_unique_id = 1}, %p: tensor<i1>) {
  %A = "tf.Identity"(%a) : (!v) -> !v
  %B = "tf.Identity"(%b) : (!v) -> !v
  %C = "tf.Identity"(%c) : (!v) -> !v
  %D = "tf.Identity"(%d) : (!v) -> !v
  %again = "tf.Identity"(%A) : (!v) -> !v
  %w = "tf.VarHandleOp"() {shared_name = "w"} : () -> !v
  %w_too = "tf.VarHandleOp"() {container = "", shared_name = "w"} : () -> !v
  %w_elsewhere = "tf.VarHandleOp"() {container = "other", shared_name = "w"} : () -> !v
  %second = "tf.PartitionedCall"(%a, %b) {f = @pick} : (!v, !v) -> !v
  %either = "tf.IfRegion"(%p) ({ "tf.Yield"(%a) : (!v) -> () }, { "tf.Yield"(%b) : (!v) -> () })
      {is_stateless = true} : (tensor<i1>) -> !v
  %rotated:3 = "tf.While"(%a, %b, %c) {cond = @test, body = @rotate, is_stateless = true}
      : (!v, !v, !v) -> (!v, !v, !v)
  %opaque = "tf.Custom"() : () -> !v
  %recursive = "tf.PartitionedCall"(%a) {f = @forever} : (!v) -> !v
  return
}
func.func private @pick(%x: !v, %y: !v) -> !v { return %y : !v }
func.func private @test(!v, !v, !v) -> tensor<i1>
func.func private @rotate(%x: !v, %y: !v, %z: !v) -> (!v, !v, !v) { return %y, %z, %x : !v, !v, !v }
func.func private @forever(%x: !v) -> !v {
  %r = "tf.PartitionedCall"(%x) {f = @forever} : (!v) -> !v
  return %r : !v
}
"""


@pytest.mark.parametrize(
    ("left", "right", "answer"),
    [
        ("A", "B", "distinct"),
        ("A", "again", "same"),
        ("C", "D", "same"),
        ("w", "w_too", "same"),
        ("w", "w_elsewhere", "distinct"),
        ("w", "A", "distinct"),
        ("second", "B", "same"),
        ("second", "A", "distinct"),
        ("either", "B", "maybe"),
        ("either", "C", "distinct"),
        ("rotated", "C", "maybe"),
        ("rotated", "w", "distinct"),
        ("opaque", "w", "maybe"),
        ("recursive", "A", "maybe"),
    ],
)
def test_handles(left, right, answer):
    module = load(MODULE)
    aliases = Aliases(module)
    one, other = named(module, left).result, named(module, right).result
    assert may_overlap(aliases.variables(one), aliases.variables(other)) == (answer != "distinct")
    assert (aliases.identity(one) == aliases.identity(other)) == (answer == "same")
