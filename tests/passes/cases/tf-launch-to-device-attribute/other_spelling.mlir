// passes: tf-launch-to-device-attribute
// Two spellings of one device are no conflict.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.launch"() ({
    %a = "tf.Neg"(%x) {device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
    tf_device.return %a : tensor<f32>
  }) {device = "/device:GPU:0"} : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a = "tf.Neg"(%x) {device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
    return %a : tensor<f32>
  }
}
