// passes: tf-replica-id-to-device-ordinal
// With two cores on each host, replica 3 feeds core 1. A given ordinal stays.
module attributes {tf.devices = ["/task:0/device:TPU:0", "/task:0/device:TPU:1", "/task:1/device:TPU:0", "/task:1/device:TPU:1"]} {
  func.func @main(%s: tensor<!tf_type.string>) {
    "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) {table_ids = [0], device_ordinal = -1, _xla_replica_id = 3} : (tensor<!tf_type.string>) -> ()
    "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) {table_ids = [0], device_ordinal = 0, _xla_replica_id = 1} : (tensor<!tf_type.string>) -> ()
    return
  }
}
// ----- expected
module attributes {tf.devices = ["/task:0/device:TPU:0", "/task:0/device:TPU:1", "/task:1/device:TPU:0", "/task:1/device:TPU:1"]} {
  func.func @main(%s: tensor<!tf_type.string>) {
    "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) <{device_ordinal = 1 : i64, table_ids = [0]}> {_xla_replica_id = 3 : i64} : (tensor<!tf_type.string>) -> ()
    "tf.EnqueueTPUEmbeddingRaggedTensorBatch"(%s) <{device_ordinal = 0 : i64, table_ids = [0]}> {_xla_replica_id = 1 : i64} : (tensor<!tf_type.string>) -> ()
    return
  }
}
