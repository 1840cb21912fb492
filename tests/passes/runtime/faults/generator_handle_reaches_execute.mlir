// If lowered as it is, TPUExecute takes the handle. A traced GraphDef has such bare handle types.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%state: tensor<!tf_type.resource>) -> tensor<3xi64> {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %alg = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %n = "tf.Const"() {value = dense<32> : tensor<ui64>} : () -> tensor<ui64>
  %old = "tf.RngReadAndSkip"(%state, %alg, %n) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<!tf_type.resource>, tensor<i32>, tensor<ui64>) -> tensor<3xi64>
  return %old : tensor<3xi64>
}
}
