// One replica with a host op, assigned to what is TPU:6 on a v3-8.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  "tf.TPUReplicateMetadata"() {_tpu_replicate = "c", num_replicas = 1, num_cores_per_replica = 1, topology = "", device_assignment = [1, 1, 0, 0], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %a = "tf.Neg"(%x) {_tpu_replicate = "c"} : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.Sin"(%a) {_tpu_replicate = "c", _xla_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
  %c = "tf.Cos"(%b) {_tpu_replicate = "c"} : (tensor<4xf32>) -> tensor<4xf32>
  return %c : tensor<4xf32>
}
}
