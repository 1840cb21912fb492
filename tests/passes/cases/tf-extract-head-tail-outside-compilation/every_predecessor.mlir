// passes: tf-extract-head-tail-outside-compilation
// The write must follow both reads, though the nearer one leaves.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    %tpu = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    %host = "tf.ReadVariableOp"(%v) {_xla_outside_compilation = "0"} : (!var) -> tensor<f32>
    "tf.AssignVariableOp"(%v, %x) {_xla_outside_compilation = "0"} : (!var, tensor<f32>) -> ()
    tf_device.return %tpu : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> {
    "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %host = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      tf_device.return
    }) : () -> ()
    %out = "tf_device.cluster"() ({
      %tpu = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      tf_device.return %tpu : tensor<f32>
    }) : () -> tensor<f32>
    "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
      tf_device.return
    }) : () -> ()
    return %out : tensor<f32>
  }
}
