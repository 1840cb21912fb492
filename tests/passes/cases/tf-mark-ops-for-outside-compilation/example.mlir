// passes: tf-mark-ops-for-outside-compilation
// The ops that handle a string go to the host.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.Tanh"(%x) : (tensor<f32>) -> tensor<f32>
    %text = "tf.AsString"(%y) : (tensor<f32>) -> tensor<!tf_type.string>
    "tf.PrintV2"(%text) : (tensor<!tf_type.string>) -> ()
    tf_device.return %y : tensor<f32>
  }) {allow_soft_placement = true} : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %out = "tf_device.cluster"() ({
      %y = "tf.Tanh"(%x) : (tensor<f32>) -> tensor<f32>
      %text = "tf.AsString"(%y) {_xla_outside_compilation = "auto0"} : (tensor<f32>) -> tensor<!tf_type.string>
      "tf.PrintV2"(%text) {_xla_outside_compilation = "auto1"} : (tensor<!tf_type.string>) -> ()
      tf_device.return %y : tensor<f32>
    }) {allow_soft_placement = true} : () -> tensor<f32>
    return %out : tensor<f32>
  }
}
