// passes: tf-tpu-cluster-formation
// Each cluster uses a result of the other.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  "tf.TPUReplicateMetadata"() {_replication_info = "b", num_replicas = 1} : () -> ()
  %a = "tf.Neg"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  %b = "tf.Exp"(%a) {_replication_info = "b", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  %c = "tf.Sin"(%b) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  return %c : tensor<f32>
}
// ----- rejected: cluster-cycle
