// passes: complete-hand-typed
// What is given stays; the rest takes TensorFlow's defaults.
func.func @f() {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2, num_cores_per_replica = 4} : () -> ()
  return
}
// ----- expected
module {
  func.func @f() {
    "tf.TPUReplicateMetadata"() <{allow_soft_placement = false, computation_shape = [], device_assignment = [], host_compute_core = [], num_cores_per_replica = 4 : i64, num_replicas = 2 : i64, padding_map = [], step_marker_location = "STEP_MARK_AT_ENTRY", topology = "", tpu_compile_options_proto = "", use_shardy_partitioner = false, use_spmd_for_xla_partitioning = false, use_tpu = true}> {_replication_info = "step"} : () -> ()
    return
  }
}
