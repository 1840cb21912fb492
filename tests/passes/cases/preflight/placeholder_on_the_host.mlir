// passes: preflight
// A placeholder outside the cluster is an ordinary input.
func.func @main() -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %p = "tf.Placeholder"() : () -> tensor<f32>
  %y = "tf.Neg"(%p) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- unchanged
