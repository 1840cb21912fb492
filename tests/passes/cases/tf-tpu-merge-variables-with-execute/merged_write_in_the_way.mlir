// passes: tf-tpu-merge-variables-with-execute
// Once the first execute op updates the variable, the second must not read it in place.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var {tf.device = "/device:TPU:0"}, %x: tensor<f32>, %key: tensor<3x!tf_type.string>) {
  %early = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %new = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
    %out = "tf.TPUExecute"(%old, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
    tf_device.return %out : tensor<f32>
  }) : () -> tensor<f32>
  %other = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
    %out = "tf.TPUExecute"(%early, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
    tf_device.return %out : tensor<f32>
  }) : () -> tensor<f32>
  "tf.AssignVariableOp"(%v, %new) : (!var, tensor<f32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource> {tf.device = "/device:TPU:0"}, %x: tensor<f32>, %key: tensor<3x!tf_type.string>) {
    %early = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
    "tf_device.launch"() <{device = "/device:TPU:0"}> ({
      "tf.TPUExecuteAndUpdateVariables"(%v, %key) <{device_var_reads_indices = [0], device_var_updates_indices = [0]}> : (tensor<!tf_type.resource>, tensor<3x!tf_type.string>) -> ()
      tf_device.return
    }) : () -> ()
    %other = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
      %out = "tf.TPUExecute"(%early, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
      tf_device.return %out : tensor<f32>
    }) : () -> tensor<f32>
    return
  }
}
