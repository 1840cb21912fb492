// passes: place-host-ops
// Each call that hides such an op moves as a whole.
func.func @main(%x: tensor<f32>) {
  "tf_device.cluster"() ({
    "tf.LegacyCall"(%x) {f = @log} : (tensor<f32>) -> ()
    "tf.LegacyCall"(%x) {f = @log} : (tensor<f32>) -> ()
    tf_device.return
  }) {allow_soft_placement = true} : () -> ()
  return
}
func.func private @log(%x: tensor<f32>) {
  %text = "tf.AsString"(%x) : (tensor<f32>) -> tensor<!tf_type.string>
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    "tf_device.cluster"() ({
      "tf.LegacyCall"(%x) <{f = @log}> {_xla_outside_compilation = "auto"} : (tensor<f32>) -> ()
      "tf.LegacyCall"(%x) <{f = @log}> {_xla_outside_compilation = "auto"} : (tensor<f32>) -> ()
      tf_device.return
    }) {allow_soft_placement = true} : () -> ()
    return
  }
  func.func private @log(%x: tensor<f32>) {
    %text = "tf.AsString"(%x) : (tensor<f32>) -> tensor<!tf_type.string>
    return
  }
}
