// If lowered as it is, the second transfer's shape function starts from a Placeholder.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%x: tensor<8x4xf32>) -> tensor<*xf32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "c", _xla_compile_device_type = "TPU", num_replicas = 1, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = true} : () -> ()
  %a = "tf.Neg"(%x) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<8x4xf32>) -> tensor<*xf32>
  %s = "tf.AsString"(%a) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<*xf32>) -> tensor<*x!tf_type.string>
  %b = "tf.StringToNumber"(%s) {_replication_info = "c", _xla_compile_device_type = "TPU", out_type = f32} : (tensor<*x!tf_type.string>) -> tensor<*xf32>
  %c = "tf.Cos"(%b) {_replication_info = "c", _xla_compile_device_type = "TPU"} : (tensor<*xf32>) -> tensor<*xf32>
  return %c : tensor<*xf32>
}
}
