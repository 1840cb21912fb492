// passes: tf-tpu-colocate-composite-resource-ops
// Each replica reads the packed variable on its own core.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %w: !var, %key: tensor<3x!tf_type.string>) {
  tf_device.replicate(%v as %own: !var) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:0", "/device:TPU:1"]}} {
    %old = "tf.ReadVariableOp"(%own) : (!var) -> tensor<f32>
    %new = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
      %out = "tf.TPUExecute"(%old, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
      tf_device.return %out : tensor<f32>
    }) : () -> tensor<f32>
    tf_device.return
  }
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource>, %w: tensor<!tf_type.resource>, %key: tensor<3x!tf_type.string>) {
    tf_device.replicate(%v as %own: tensor<!tf_type.resource>) {devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:0", "/device:TPU:1"]}, n = 2 : i32} {
      %old_launch = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
        %old = "tf.ReadVariableOp"(%own) : (tensor<!tf_type.resource>) -> tensor<f32>
        tf_device.return %old : tensor<f32>
      }) : () -> tensor<f32>
      %new = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
        %out = "tf.TPUExecute"(%old_launch, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
        tf_device.return %out : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return
    }
    return
  }
}
