// If lowered as it is, TPUExecute takes the handle. The gradient of a while loop makes this VariableShape.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%v: tensor<!tf_type.resource>) -> (tensor<4xf32>, tensor<1xi32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %x = "tf.ReadVariableOp"(%v) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<!tf_type.resource>) -> tensor<4xf32>
  %y = "tf.Neg"(%x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<4xf32>) -> tensor<4xf32>
  %s = "tf.VariableShape"(%v) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<!tf_type.resource>) -> tensor<1xi32>
  return %y, %s : tensor<4xf32>, tensor<1xi32>
}
}
