// passes: tf-device-constant-sinking
// Neither does another op sink, nor a constant into a launch.
func.func @f() -> (tensor<f32>, tensor<f32>) {
  %one = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %neg = "tf.Neg"(%one) : (tensor<f32>) -> tensor<f32>
  %step = "tf_device.cluster"() ({
    tf_device.return %neg : tensor<f32>
  }) : () -> tensor<f32>
  %host = "tf_device.launch"() ({
    tf_device.return %one : tensor<f32>
  }) {device = "/device:CPU:0"} : () -> tensor<f32>
  return %step, %host : tensor<f32>, tensor<f32>
}
// ----- unchanged
