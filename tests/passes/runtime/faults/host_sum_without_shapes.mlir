// If lowered as it is, the axis is an argument of the transfer's shape function, so no shape follows.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%x: tensor<8x4xf32>) -> tensor<*xf32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %axis = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %a = "tf.Neg"(%x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<8x4xf32>) -> tensor<*xf32>
  %b = "tf.Sum"(%a, %axis) {_replication_info = "c", _xla_compile_device_type = "TPU", _xla_outside_compilation = "0"} : (tensor<*xf32>, tensor<i32>) -> tensor<*xf32>
  %c = "tf.Cos"(%b) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<*xf32>) -> tensor<*xf32>
  return %c : tensor<*xf32>
}
}
