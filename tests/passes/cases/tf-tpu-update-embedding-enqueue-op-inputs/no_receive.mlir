// passes: tf-tpu-update-embedding-enqueue-op-inputs
// Nothing receives what is enqueued under this name.
func.func @main(%ids: tensor<4xi32>, %w: tensor<4xf32>, %mode: tensor<!tf_type.string>) {
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %mode) {_tpu_embedding_layer = "users", device_ordinal = -1 : i64} : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  %items = "tf.RecvTPUEmbeddingActivations"() {_tpu_embedding_layer = "items", config = ""} : () -> tensor<4xf32>
  return
}
// ----- rejected: unmatched-embedding-op
