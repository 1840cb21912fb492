// passes: tf-tpu-merge-variables-with-execute
// A variable that the replicas share is on none of their cores.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var {tf.device = "/device:TPU:0"}, %x: tensor<f32>, %key: tensor<3x!tf_type.string>) {
  tf_device.replicate {n = 2 : i32} {
    %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    %new = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
      %out = "tf.TPUExecute"(%old, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
      tf_device.return %out : tensor<f32>
    }) : () -> tensor<f32>
    "tf.AssignVariableOp"(%v, %new) : (!var, tensor<f32>) -> ()
    tf_device.return
  }
  return
}
// ----- unchanged
