// passes: preflight
// A tag names a cluster.
func.func @main(%x: tensor<f32>) {
  %y = "tf.Neg"(%x) {_replication_info = ""} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- rejected: invalid-tag
