// passes: place-host-ops
// A TPU has no kernel for strings. The unknown op stays.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.MyOwnOp"(%x) : (tensor<f32>) -> tensor<f32>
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
      %y = "tf.MyOwnOp"(%x) : (tensor<f32>) -> tensor<f32>
      %text = "tf.AsString"(%y) {_xla_outside_compilation = "auto"} : (tensor<f32>) -> tensor<!tf_type.string>
      "tf.PrintV2"(%text) {_xla_outside_compilation = "auto"} : (tensor<!tf_type.string>) -> ()
      tf_device.return %y : tensor<f32>
    }) {allow_soft_placement = true} : () -> tensor<f32>
    return %out : tensor<f32>
  }
}
