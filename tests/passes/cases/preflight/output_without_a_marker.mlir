// passes: preflight
// A warning only: TF1 graphs do this to pin execution.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- unchanged
