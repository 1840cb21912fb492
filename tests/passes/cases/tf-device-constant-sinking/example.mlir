// passes: tf-device-constant-sinking
// `one` moves. `two` is copied, since the host uses it too.
func.func @f() -> (tensor<f32>, tensor<f32>) {
  %one = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %two = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %step = "tf_device.cluster"() ({
    %sum = "tf.AddV2"(%one, %two) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tf_device.return %sum : tensor<f32>
  }) : () -> tensor<f32>
  return %step, %two : tensor<f32>, tensor<f32>
}
// ----- expected
module {
  func.func @f() -> (tensor<f32>, tensor<f32>) {
    %two = "tf.Const"() <{value = dense<2.0> : tensor<f32>}> : () -> tensor<f32>
    %step = "tf_device.cluster"() ({
      %one = "tf.Const"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
      %two_3 = "tf.Const"() <{value = dense<2.0> : tensor<f32>}> : () -> tensor<f32>
      %sum = "tf.AddV2"(%one, %two_3) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_device.return %sum : tensor<f32>
    }) : () -> tensor<f32>
    return %step, %two : tensor<f32>, tensor<f32>
  }
}
