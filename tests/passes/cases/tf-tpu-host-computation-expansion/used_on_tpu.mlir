// passes: tf-tpu-host-computation-expansion
// The TPU needs the value too.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    %same = "tf.Identity"(%x) : (tensor<f32>) -> tensor<f32>
    %text = "tf.AsString"(%same) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<!tf_type.string>
    tf_device.return %same : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- unchanged
