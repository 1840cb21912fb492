// passes: tf-device-launch-outlining
// The body becomes a function of what it captured.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.launch"() ({
    %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    tf_device.return %a : tensor<f32>
  }) {device = "/device:GPU:0"} : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %out = "tf_device.launch_func"(%x) <{device = "/device:GPU:0", func = @_func}> : (tensor<f32>) -> tensor<f32>
    return %out : tensor<f32>
  }
  func.func private @_func(%arg0: tensor<f32>) -> tensor<f32> {
    %a = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
    return %a : tensor<f32>
  }
}
