// passes: tf-mark-ops-for-outside-compilation
// Without soft placement nothing may move.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.Tanh"(%x) : (tensor<f32>) -> tensor<f32>
    %text = "tf.AsString"(%y) : (tensor<f32>) -> tensor<!tf_type.string>
    "tf.PrintV2"(%text) : (tensor<!tf_type.string>) -> ()
    tf_device.return %y : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- rejected: no-kernel
