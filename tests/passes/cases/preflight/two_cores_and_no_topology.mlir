// passes: preflight
// It can be partitioned, but not placed: a warning.
func.func @main(%x: tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1, num_cores_per_replica = 2} : () -> ()
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- unchanged
