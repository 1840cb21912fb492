// passes: tf-extract-outside-compilation
// A string cannot be sent.
func.func @main(%x: tensor<f32>) {
  "tf_device.cluster"() ({
    %text = "tf.AsString"(%x) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<!tf_type.string>
    "tf.MyOwnOp"(%text) : (tensor<!tf_type.string>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- rejected: cannot-cross
