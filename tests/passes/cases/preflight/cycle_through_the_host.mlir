// passes: preflight
// The host op needs the cluster, and the cluster needs it.
func.func @main(%x: tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %a = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  %host = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
  %b = "tf.Neg"(%host) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- rejected: cluster-cycle
