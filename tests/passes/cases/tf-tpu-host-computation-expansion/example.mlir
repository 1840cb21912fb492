// passes: tf-tpu-host-computation-expansion
// Only a host op uses the Cast.
func.func @main(%x: tensor<f32>) {
  "tf_device.cluster"() ({
    %wide = "tf.Cast"(%x) : (tensor<f32>) -> tensor<f64>
    %text = "tf.AsString"(%wide) {_xla_outside_compilation = "0"} : (tensor<f64>) -> tensor<!tf_type.string>
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    "tf_device.cluster"() ({
      %wide = "tf.Cast"(%x) {_xla_outside_compilation = ""} : (tensor<f32>) -> tensor<f64>
      %text = "tf.AsString"(%wide) {_xla_outside_compilation = "0"} : (tensor<f64>) -> tensor<!tf_type.string>
      tf_device.return
    }) : () -> ()
    return
  }
}
