// passes: tf-hoist-replicate-invariant-resource-writes
// Read in a callee, read by name, joined by id, passed as a replica's own, and on a virtual device.
!var = tensor<!tf_type.resource>
func.func @f(%a: !var, %c: !var {tf._resource_arg_unique_id = 7}, %c2: !var {tf._resource_arg_unique_id = 7}, %d: !var, %d2: !var, %e: !var, %x: tensor<f32>) {
  %b = "tf.VarHandleOp"() {container = "", shared_name = "b"} : () -> !var
  tf_device.replicate([%d2, %d] as %own: !var) {n = 2 : i32} {
    "tf.AssignVariableOp"(%a, %x) : (!var, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%b, %x) : (!var, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%c, %x) : (!var, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%d, %x) : (!var, tensor<f32>) -> ()
    "tf.AssignVariableOp"(%e, %x) {device = "TPU_REPLICATED_HOST_0"} : (!var, tensor<f32>) -> ()
    "tf.StatefulPartitionedCall"(%a) {f = @reads} : (!var) -> ()
    %0 = "tf.ReadVariableOp"(%c2) : (!var) -> tensor<f32>
    %1 = "tf.ReadVariableOp"(%own) : (!var) -> tensor<f32>
    tf_device.return
  }
  return
}
func.func private @reads(%v: !var) {
  %b = "tf.VarHandleOp"() {container = "", shared_name = "b"} : () -> !var
  %0 = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %1 = "tf.ReadVariableOp"(%b) : (!var) -> tensor<f32>
  return
}
// ----- unchanged
