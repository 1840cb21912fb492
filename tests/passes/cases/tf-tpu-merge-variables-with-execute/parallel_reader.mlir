// passes: tf-tpu-merge-variables-with-execute
// Another branch reads the variable meanwhile, so the write stays behind both.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var {tf.device = "/device:TPU:0"}, %x: tensor<f32>, %key: tensor<3x!tf_type.string>) {
  %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %new = "tf_device.parallel_execute"() ({
    %t = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
      %out = "tf.TPUExecute"(%old, %key) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
      tf_device.return %out : tensor<f32>
    }) : () -> tensor<f32>
    tf_device.return %t : tensor<f32>
  }, {
    %seen = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    tf_device.return
  }) : () -> tensor<f32>
  "tf.AssignVariableOp"(%v, %new) : (!var, tensor<f32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource> {tf.device = "/device:TPU:0"}, %x: tensor<f32>, %key: tensor<3x!tf_type.string>) {
    %new = "tf_device.parallel_execute"() ({
      %t = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
        %out = "tf.TPUExecuteAndUpdateVariables"(%v, %key) <{device_var_reads_indices = [0], device_var_updates_indices = [-1]}> : (tensor<!tf_type.resource>, tensor<3x!tf_type.string>) -> tensor<f32>
        tf_device.return %out : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %t : tensor<f32>
    }, {
      %seen = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      tf_device.return
    }) : () -> tensor<f32>
    "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    return
  }
}
