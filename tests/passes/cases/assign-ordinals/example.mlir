// passes: assign-ordinals
// The cluster runs on TPU:2, so that is the core which the enqueue feeds.
module attributes {tf.devices = ["/device:TPU_SYSTEM:0", "/device:TPU:2"]} {
  func.func @main(%s: tensor<!tf_type.string>) {
    "tf_device.launch"() ({
      "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) {table_ids = [0], device_ordinal = -1} : (tensor<!tf_type.string>) -> ()
      tf_device.return
    }) {device = "/device:CPU:0"} : () -> ()
    "tf_device.cluster_func"() {func = @step, _replication_info = "c", _xla_compile_device_type = "TPU"} : () -> ()
    return
  }
  func.func private @step() {
    return
  }
}
// ----- expected
module attributes {tf.devices = ["/device:TPU_SYSTEM:0", "/device:TPU:2"]} {
  func.func @main(%s: tensor<!tf_type.string>) {
    "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) <{device_ordinal = 2 : i64, table_ids = [0]}> : (tensor<!tf_type.string>) -> ()
      tf_device.return
    }) : () -> ()
    "tf_device.cluster_func"() <{func = @step}> {_replication_info = "c", _xla_compile_device_type = "TPU"} : () -> ()
    return
  }
  func.func private @step() {
    return
  }
}
