// passes: tf-mark-ops-for-outside-compilation
// As in TensorFlow, an unknown op has no kernel.
func.func @main(%x: tensor<f32>) {
  "tf_device.cluster"() ({
    "tf.MyOwnOp"(%x) : (tensor<f32>) -> ()
    tf_device.return
  }) {allow_soft_placement = true} : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    "tf_device.cluster"() ({
      "tf.MyOwnOp"(%x) {_xla_outside_compilation = "auto0"} : (tensor<f32>) -> ()
      tf_device.return
    }) {allow_soft_placement = true} : () -> ()
    return
  }
}
