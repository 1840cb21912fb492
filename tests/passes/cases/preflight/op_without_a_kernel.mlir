// passes: preflight
// A TPU has no matrix logarithm.
func.func @main(%x: tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %y = "tf.MatrixLogarithm"(%x) {_replication_info = "step"} : (tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f32>>
  return %y : tensor<2x2xcomplex<f32>>
}
// ----- rejected: no-kernel
