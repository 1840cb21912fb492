// If lowered as it is, the program keeps two ops that have no XLA kernel.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %rows = "tf.RecvTPUEmbeddingActivations"() {_replication_info = "c", _xla_compile_device_type = "TPU", config = ""} : () -> tensor<4xf32>
  %g = "tf.Mul"(%rows, %x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  "tf.SendTPUEmbeddingGradients"(%g) {_replication_info = "c", _xla_compile_device_type = "TPU", config = "", operandSegmentSizes = array<i32: 1, 0>} : (tensor<4xf32>) -> ()
  return %g : tensor<4xf32>
}
}
