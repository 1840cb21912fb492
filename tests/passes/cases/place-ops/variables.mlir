// passes: place-ops
// A variable's ops run where it lives, and a read stays behind the write before it.
!var = tensor<!tf_type.resource>
!t = tensor<512x512xf32>
func.func @main(%v: !var {tf.device = "/gpu:1"}, %u: !var, %x: !t) -> !t {
  %a = "tf.ReadVariableOp"(%u) : (!var) -> !t
  "tf.AssignVariableOp"(%v, %a) : (!var, !t) -> ()
  %b = "tf.ReadVariableOp"(%v) : (!var) -> !t
  %y = "tf.MatMul"(%b, %x) : (!t, !t) -> !t
  return %y : !t
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource> {tf.device = "/gpu:1"}, %u: tensor<!tf_type.resource>, %x: tensor<512x512xf32>) -> tensor<512x512xf32> {
    %a_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %a = "tf.ReadVariableOp"(%u) : (tensor<!tf_type.resource>) -> tensor<512x512xf32>
      tf_device.return %a : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    %5 = "tf_device.launch"() <{device = "/device:GPU:1"}> ({
      "tf.AssignVariableOp"(%v, %a_launch) : (tensor<!tf_type.resource>, tensor<512x512xf32>) -> ()
      %b = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<512x512xf32>
      tf_device.return %b : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    %y_launch = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
      %y = "tf.MatMul"(%5, %x) : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
      tf_device.return %y : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    return %y_launch : tensor<512x512xf32>
  }
}
