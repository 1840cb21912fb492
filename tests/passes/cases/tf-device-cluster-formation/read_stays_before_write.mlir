// passes: tf-device-cluster-formation
// The launch ends after the write, so the write moves behind it.
!var = tensor<!tf_type.resource>
func.func @main(%x: tensor<f32>, %v: !var) -> tensor<f32> {
  %a = "tf.ReadVariableOp"(%v) {device = "/gpu:0"} : (!var) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
  %b = "tf.Exp"(%a) {device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %v: tensor<!tf_type.resource>) -> tensor<f32> {
    %a_launch = "tf_device.launch"() <{device = "/gpu:0"}> ({
      %a = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      %b = "tf.Exp"(%a) : (tensor<f32>) -> tensor<f32>
      tf_device.return %b : tensor<f32>
    }) : () -> tensor<f32>
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    return %a_launch : tensor<f32>
  }
}
