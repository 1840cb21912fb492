// passes: preflight
// Nothing needs this placeholder.
func.func @main() {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %p = "tf.Placeholder"() {_replication_info = "step"} : () -> tensor<f32>
  %y = "tf.Neg"(%p) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- unchanged
