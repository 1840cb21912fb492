// passes: preflight
// Four replicas, and inputs for two.
func.func @main(%x: tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 4} : () -> ()
  %r = "tf.TPUReplicatedInput"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = "tf.Neg"(%r) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- rejected: replica-count
