// passes: tf-launch-to-device-attribute
// An op may not name another device.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.launch"() ({
    %a = "tf.Neg"(%x) {device = "/device:CPU:0"} : (tensor<f32>) -> tensor<f32>
    tf_device.return %a : tensor<f32>
  }) {device = "/device:GPU:0"} : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- rejected: device-conflict
