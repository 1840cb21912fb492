// If lowered as it is, Tile's multiples become a parameter of the program.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%x: tensor<4xf32>) -> tensor<?xf32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %two = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %same = "tf.Identity"(%two) : (tensor<1xi32>) -> tensor<1xi32>
  %y = "tf.Tile"(%x, %same) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
}
