// passes: formation
// Control edges alone can make the cluster need the host, and the host the cluster.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %c0 = tf_executor.island wraps "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
    %a, %c1 = tf_executor.island wraps "tf.Neg"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
    %now, %c2 = tf_executor.island(%c1) wraps "tf.Timestamp"() : () -> tensor<f64>
    %b, %c3 = tf_executor.island(%c2) wraps "tf.Exp"(%a) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch
  }
  return
}
// ----- rejected: cluster-cycle
