// passes: place-ops
// Each launch gets its own copy of a small constant.
!t = tensor<512x512xf32>
func.func @main(%x: !t) -> !t {
  %two = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %a = "tf.Mul"(%x, %two) {device = "/cpu:0"} : (!t, tensor<f32>) -> !t
  %b = "tf.Mul"(%a, %two) {device = "/gpu:0"} : (!t, tensor<f32>) -> !t
  return %b : !t
}
// ----- expected
module {
  func.func @main(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
    %a_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %two = "tf.Const"() <{value = dense<2.0> : tensor<f32>}> : () -> tensor<f32>
      %a = "tf.Mul"(%x, %two) : (tensor<512x512xf32>, tensor<f32>) -> tensor<512x512xf32>
      tf_device.return %a : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    %b_launch = "tf_device.launch"() <{device = "/device:GPU:0"}> ({
      %two_5 = "tf.Const"() <{value = dense<2.0> : tensor<f32>}> : () -> tensor<f32>
      %b = "tf.Mul"(%a_launch, %two_5) : (tensor<512x512xf32>, tensor<f32>) -> tensor<512x512xf32>
      tf_device.return %b : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    return %b_launch : tensor<512x512xf32>
  }
}
