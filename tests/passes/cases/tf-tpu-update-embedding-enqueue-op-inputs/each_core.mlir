// passes: tf-tpu-update-embedding-enqueue-op-inputs{keep-unmatched=true}
// The host enqueues for each core under one name, in the mode that it chose.
func.func @main(%ids: tensor<4xi32>, %w: tensor<4xf32>, %mode: tensor<!tf_type.string>) {
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %mode) {_tpu_embedding_layer = "users", device_ordinal = 0 : i64} : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %mode) {_tpu_embedding_layer = "users", device_ordinal = 1 : i64} : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  %users = "tf.RecvTPUEmbeddingActivations"() {_tpu_embedding_layer = "users", config = ""} : () -> tensor<4xf32>
  return
}
// ----- unchanged
