// passes: tf-device-attribute-to-launch
// Only the op that names a device gets a launch.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  %b = "tf.Abs"(%a) {device = ""} : (tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a_launch = "tf_device.launch"() <{device = "/device:GPU:0"}> ({
      %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %a : tensor<f32>
    }) : () -> tensor<f32>
    %b = "tf.Abs"(%a_launch) {device = ""} : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
