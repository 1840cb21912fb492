"""Variables of one name are one only on one device, wherever their handles are made."""

import pytest

from tests.support import named, run

TAGS = '_replication_info = "c", _xla_compile_device_type = "TPU"'
READ, WRITE = "tf.ReadVariableOp", "tf.AssignVariableOp"


def write_then_read(first, second, handle_tags):
    return f"""
    !v = tensor<!tf_type.resource<tensor<f32>>>
    func.func @main(%x: tensor<f32>) -> tensor<f32> {{
      "tf.TPUReplicateMetadata"() {{{TAGS}, num_replicas = 1 : i64}} : () -> ()
      %a = "tf.VarHandleOp"() {{{handle_tags} shared_name = "v", device = "{first}"}} : () -> !v
      %b = "tf.VarHandleOp"() {{{handle_tags} shared_name = "v", device = "{second}"}} : () -> !v
      "tf.AssignVariableOp"(%a, %x) {{{TAGS}}} : (!v, tensor<f32>) -> ()
      %r = "tf.ReadVariableOp"(%b) {{{TAGS}}} : (!v) -> tensor<f32>
      %n = "tf.Neg"(%r) {{{TAGS}}} : (tensor<f32>) -> tensor<f32>
      return %n : tensor<f32>
    }}"""


def test_one_device_forwards_the_value():
    module, _ = run(write_then_read("/cpu:0", "/device:CPU:0", ""), "partition")
    assert named(module, "n").operands[0].name == "x"


def test_two_devices_let_both_accesses_leave_the_cluster():
    module, _ = run(write_then_read("/device:CPU:0", "/device:TPU:0", ""), "partition")
    assert not any(op.enclosing("tf_device.cluster") for op in module.body.find(READ, WRITE))


@pytest.mark.parametrize("handle_tags", ["", TAGS + ","], ids=["outside", "inside"])
@pytest.mark.parametrize("first", ["/device:CPU:0", ""])
def test_each_access_keeps_its_own_handle(first, handle_tags):
    module, _ = run(write_then_read(first, "/device:TPU:0", handle_tags), "partition")
    devices = {
        op.kind: op.operands[0].op.attrs.string("device") for op in module.body.find(READ, WRITE)
    }
    assert devices == {WRITE: first, READ: "/device:TPU:0"}


def test_an_open_device_keeps_the_order_of_the_accesses():
    module, _ = run(write_then_read("", "/device:TPU:0", ""), "partition")
    assert [op.kind for op in module.body.find(READ, WRITE)] == [WRITE, READ]
