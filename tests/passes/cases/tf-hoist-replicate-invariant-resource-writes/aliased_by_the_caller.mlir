// passes: tf-hoist-replicate-invariant-resource-writes
// The caller passes one variable as both arguments.
!var = tensor<!tf_type.resource>
func.func @f(%v: !var, %x: tensor<f32>) {
  "tf.StatefulPartitionedCall"(%v, %v, %x) {f = @step} : (!var, !var, tensor<f32>) -> ()
  return
}
func.func private @step(%a: !var, %b: !var, %x: tensor<f32>) {
  tf_device.replicate {n = 2 : i32} {
    "tf.AssignVariableOp"(%a, %x) : (!var, tensor<f32>) -> ()
    %now = "tf.ReadVariableOp"(%b) : (!var) -> tensor<f32>
    tf_device.return
  }
  return
}
// ----- unchanged
