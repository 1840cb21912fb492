// passes: tf-tpu-merge-variables-with-execute
// The execute op must get the value from before the write.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var {tf.device = "/device:TPU:0"}, %x: tensor<f32>, %key: tensor<3x!tf_type.string>) {
  %alias = "tf.Identity"(%v) : (!var) -> !var
  %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  "tf.AssignVariableOp"(%alias, %x) : (!var, tensor<f32>) -> ()
  %new = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
    %out = "tf.TPUExecute"(%old, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
    tf_device.return %out : tensor<f32>
  }) : () -> tensor<f32>
  "tf.AssignVariableOp"(%v, %new) : (!var, tensor<f32>) -> ()
  return
}
// ----- unchanged
