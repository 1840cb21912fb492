// passes: tf-replica-id-to-device-ordinal
// Neither op says where it belongs.
module attributes {tf.devices = ["/task:0/device:TPU:0", "/task:0/device:TPU:1", "/task:1/device:TPU:0", "/task:1/device:TPU:1"]} {
  func.func @main(%s: tensor<!tf_type.string>) {
    "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) {table_ids = [0], device_ordinal = -1} : (tensor<!tf_type.string>) -> ()
    "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) {table_ids = [0], device_ordinal = -1} : (tensor<!tf_type.string>) -> ()
    return
  }
}
// ----- rejected: missing-replica-id
