// passes: preflight
// A replica needs a core.
func.func @main(%x: tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1, num_cores_per_replica = 0} : () -> ()
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- rejected: core-count
