// passes: assign-ordinals
// An enqueue that names a core keeps it.
module attributes {tf.devices = ["/device:TPU_SYSTEM:0", "/device:TPU:2"]} {
  func.func @main(%s: tensor<!tf_type.string>) {
    "tf_device.launch"() ({
      "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) {table_ids = [0], device_ordinal = 0} : (tensor<!tf_type.string>) -> ()
      tf_device.return
    }) {device = "/device:CPU:0"} : () -> ()
    "tf_device.cluster_func"() {func = @step, _replication_info = "c", _xla_compile_device_type = "TPU"} : () -> ()
    return
  }
  func.func private @step() {
    return
  }
}
// ----- unchanged
