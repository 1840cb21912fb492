// passes: place-ops
// A pinned op stays on its device whatever that costs, and shares a launch with chosen ops.
!t = tensor<512x512xf32>
func.func @main(%x: !t) -> !t {
  %a = "tf.MatMul"(%x, %x) {device = "/cpu:0"} : (!t, !t) -> !t
  %b = "tf.Neg"(%a) {device = "TPU:0"} : (!t) -> !t
  %c = "tf.MatMul"(%b, %b) : (!t, !t) -> !t
  return %c : !t
}
// ----- expected
module {
  func.func @main(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
    %a_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %a = "tf.MatMul"(%x, %x) : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
      tf_device.return %a : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    %b_launch = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
      %b = "tf.Neg"(%a_launch) : (tensor<512x512xf32>) -> tensor<512x512xf32>
      %c = "tf.MatMul"(%b, %b) : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
      tf_device.return %c : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    return %b_launch : tensor<512x512xf32>
  }
}
