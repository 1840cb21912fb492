"""Handles that only order ops or hold a scratch value must not reach the compiled program."""

import pytest

from partitioner.dialects import device, tf
from tests.support import answer, run

STEP = """
func.func @main(%x0: VALUE, %x1: VALUE, %token: HANDLE) -> (VALUE, VALUE) {
  "tf.TPUReplicateMetadata"() {TAG, num_replicas = 2} : () -> ()
  %x = "tf.TPUReplicatedInput"(%x0, %x1) : (VALUE, VALUE) -> VALUE
  BODY
  %out:2 = "tf.TPUReplicatedOutput"(%y) : (VALUE) -> (VALUE, VALUE)
  return %out#0, %out#1 : VALUE, VALUE
}"""
BODIES = {
    "ordering token": """
  %k = "tf.Const"() {TAG, value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.CollectiveReduceV2"(%x, %k, %k, %k, %token) {TAG, merge_op = "Add", final_op = "Id"}
    : (VALUE, tensor<i32>, tensor<i32>, tensor<i32>, HANDLE) -> VALUE""",
    "anonymous variable": """
  %v = "tf.VarHandleOp"() {TAG, container = "", shared_name = "ANONYMOUS"} : () -> HANDLE
  "tf.AssignVariableOp"(%v, %x) {TAG} : (HANDLE, VALUE) -> ()
  "tf.AssignAddVariableOp"(%v, %x) {TAG} : (HANDLE, VALUE) -> ()
  %y = "tf.ReadVariableOp"(%v) {TAG} : (HANDLE) -> VALUE
  "tf.DestroyResourceOp"(%v) {TAG} : (HANDLE) -> ()""",
}


@pytest.mark.parametrize("name", BODIES)
def test_the_cluster_computes_on_values_alone(name):
    source = (
        STEP.replace("BODY", BODIES[name])
        .replace("TAG", '_tpu_replicate = "step"')
        .replace("HANDLE", "tensor<!tf_type.resource<VALUE>>")
        .replace("VALUE", "tensor<4xf32>")
        .replace("ANONYMOUS", tf.ANONYMOUS_NAME)
    )
    module, _ = run(source, "partition")
    (cluster,) = module.body.find(device.CLUSTER)
    values = [value for op in cluster.body.walk() for value in (*op.operands, *op.results)]
    assert values
    assert not any(value.type.is_resource for value in values)
    assert answer(source, "runtime", topology="v3-8")["report"]["verified"]


@pytest.mark.parametrize("call", ["_noinline = true", "_noinline = false"])
def test_a_variable_that_a_callee_looks_up_is_lifted(call):
    source = f"""
    !x = tensor<4xf32>
    !var = tensor<!tf_type.resource<!x>>
    func.func @main(%x: !x) {{
      "tf.TPUReplicateMetadata"() {{_tpu_replicate = "step", num_replicas = 1}} : () -> ()
      "tf.StatefulPartitionedCall"(%x) {{_tpu_replicate = "step", f = @add, {call},
        config = "", config_proto = "", executor_type = ""}} : (!x) -> ()
      return
    }}
    func.func private @add(%x: !x) {{
      %v = "tf.VarHandleOp"() {{container = "", shared_name = "v"}} : () -> !var
      "tf.AssignAddVariableOp"(%v, %x) : (!var, !x) -> ()
      return
    }}"""
    module, context = run(source, "partition")
    (cluster,) = module.body.find(device.CLUSTER)
    assert not context.warnings
    assert [op.kind for op in cluster.body.ops[:-1]] == ["tf.AddV2"]
