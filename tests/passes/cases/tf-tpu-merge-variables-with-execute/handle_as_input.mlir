// passes: tf-tpu-merge-variables-with-execute
// A handle reaches the program itself.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var {tf.device = "/device:TPU:0"}, %x: tensor<f32>, %key: tensor<3x!tf_type.string>) {
  %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %new = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
    %out = "tf.TPUExecute"(%v, %old, %key) : (!var, tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
    tf_device.return %out : tensor<f32>
  }) : () -> tensor<f32>
  return
}
// ----- rejected: variable-not-lifted
