// passes: preflight
// A result needs a placeholder in the cluster.
func.func @main() -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %p = "tf.Placeholder"() {_replication_info = "step"} : () -> tensor<f32>
  return %p : tensor<f32>
}
// ----- rejected: placeholder-in-cluster
