// passes: preflight
// No metadata op has this tag.
func.func @main(%x: tensor<f32>) {
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- rejected: missing-metadata
