// passes: tf-canonicalize-compile-and-replicate-attributes
// Both old spellings become the new one.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) {_tpu_replicate = "step"} : (tensor<f32>) -> tensor<f32>
  %b = "tf.Neg"(%a) {_XlaMustCompile = true, device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}
// ----- expected
module {
  func.func @f(%x: tensor<f32>) -> tensor<f32> {
    %a = "tf.Neg"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
    %b = "tf.Neg"(%a) {_xla_compile_device_type = "GPU", device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
