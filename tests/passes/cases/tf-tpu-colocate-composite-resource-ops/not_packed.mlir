// passes: tf-tpu-colocate-composite-resource-ops
// Each replica has a handle of its own.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %w: !var, %key: tensor<3x!tf_type.string>) {
  tf_device.replicate([%v, %w] as %own: !var) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:0", "/device:TPU:1"]}} {
    %old = "tf.ReadVariableOp"(%own) : (!var) -> tensor<f32>
    %new = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
      %out = "tf.TPUExecute"(%old, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
      tf_device.return %out : tensor<f32>
    }) : () -> tensor<f32>
    tf_device.return
  }
  return
}
// ----- unchanged
