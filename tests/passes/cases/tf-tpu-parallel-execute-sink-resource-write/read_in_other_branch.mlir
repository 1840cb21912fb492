// passes: tf-tpu-parallel-execute-sink-resource-write
// The write would race with the read.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) {
  %new = "tf_device.parallel_execute"() ({
    %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    tf_device.return %y : tensor<f32>
  }, {
    %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    tf_device.return
  }) : () -> tensor<f32>
  "tf.AssignVariableOp"(%v, %new) : (!var, tensor<f32>) -> ()
  return
}
// ----- unchanged
