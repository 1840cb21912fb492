// passes: tf-resource-op-lifting
// The callee finds the variable by its name, so the write must come before the call.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %a = "tf.VarHandleOp"() {container = "", shared_name = "n"} : () -> !h
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%a, %x) : (!h, tensor<f32>) -> ()
    "tf.StatefulPartitionedCall"() {config = "", config_proto = "", executor_type = "", f = @peek} : () -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
func.func private @peek() {
  %h = "tf.VarHandleOp"() {container = "", shared_name = "n"} : () -> !h
  %r = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
  "test.Log"(%r) : (tensor<f32>) -> ()
  return
}
// ----- unchanged
