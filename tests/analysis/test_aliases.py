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


def handles_on(*devices, kind="VarHandleOp"):
    ops = [
        f'%h{index} = "tf.{kind}"() {{shared_name = "v", device = "{name}"}} : () -> !v'
        for index, name in enumerate(devices)
    ]
    module = load("!v = tensor<!tf_type.resource> func.func @f() {" + "\n".join(ops) + " return }")
    return Aliases(module), [op.result for op in module.functions[0].body.ops[:-1]]


def relation(aliases, one, other):
    if aliases.identity(one) == aliases.identity(other):
        return "same"
    return "maybe" if may_overlap(aliases.variables(one), aliases.variables(other)) else "distinct"


@pytest.mark.parametrize("kind", ["VarHandleOp", "HashTableV2", "MutableHashTableV2", "IteratorV2"])
@pytest.mark.parametrize(
    ("left", "right", "answer"),
    [
        ("", "", "same"),
        ("/cpu:0", "/device:CPU:0", "same"),
        ("/device:CPU:0", "/device:TPU:0", "distinct"),
        ("/job:a/task:0/device:CPU:0", "/job:a/task:1", "distinct"),
        ("", "/device:CPU:0", "maybe"),
        ("/job:a", "/device:CPU:0", "maybe"),
        ("/job:a/device:CPU:0", "/device:CPU:0", "maybe"),
        ("/device:COMPOSITE:0", "/device:TPU:0", "maybe"),
        ("TPU_REPLICATED_HOST_0", "/device:CPU:0", "maybe"),
    ],
)
def test_one_name_on_two_devices(kind, left, right, answer):
    aliases, handles = handles_on(left, right, kind=kind)
    assert relation(aliases, *handles) == answer


def test_an_open_device_does_not_join_two_that_differ():
    aliases, (cpu, anywhere, tpu) = handles_on("/device:CPU:0", "", "/device:TPU:0")
    assert relation(aliases, cpu, anywhere) == relation(aliases, anywhere, tpu) == "maybe"
    assert relation(aliases, cpu, tpu) == "distinct"


def test_a_launch_gives_its_device_to_the_handle():
    module = load("""
    !v = tensor<!tf_type.resource>
    func.func @f() {
      %a = "tf_device.launch"() ({
        %h = "tf.VarHandleOp"() {shared_name = "v"} : () -> !v
        tf_device.return %h : !v
      }) {device = "/device:CPU:0"} : () -> !v
      %b = "tf.VarHandleOp"() {shared_name = "v", device = "/cpu:0"} : () -> !v
      %c = "tf.VarHandleOp"() {shared_name = "v", device = "/gpu:0"} : () -> !v
      return
    }""")
    aliases, (a, b, c) = Aliases(module), [named(module, name).result for name in "abc"]
    assert (relation(aliases, a, b), relation(aliases, a, c)) == ("same", "distinct")
