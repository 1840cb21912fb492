// passes: tf-launch-to-device-attribute
// Each op takes the device of its launch.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.launch"() ({
    %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %b = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
    tf_device.return %b : tensor<f32>
  }) {device = "/device:GPU:0"} : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
    %b = "tf.Abs"(%a) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
