// passes: tf-tpu-cluster-formation
// The host read needs the cluster's write, and the cluster needs the read.
!var = tensor<!tf_type.resource<tensor<f32>>>
func.func @cycle(%v: !var, %x: tensor<f32>) -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1 : i64, topology = ""} : () -> ()
  "tf.AssignVariableOp"(%v, %x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (!var, tensor<f32>) -> ()
  %host = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %y = "tf.Neg"(%host) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- rejected: cluster-cycle
