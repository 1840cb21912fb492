// passes: tf-tpu-update-embedding-enqueue-op-inputs
// Only the lookup whose gradients are sent trains.
func.func @main(%ids: tensor<4xi32>, %w: tensor<4xf32>, %mode: tensor<!tf_type.string>) {
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %mode) {_tpu_embedding_layer = "users", device_ordinal = -1 : i64} : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %mode) {_tpu_embedding_layer = "items", device_ordinal = -1 : i64} : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  %users = "tf.RecvTPUEmbeddingActivations"() {_tpu_embedding_layer = "users", config = ""} : () -> tensor<4xf32>
  %items = "tf.RecvTPUEmbeddingActivations"() {_tpu_embedding_layer = "items", config = ""} : () -> tensor<4xf32>
  "tf.SendTPUEmbeddingGradients"(%items) {_tpu_embedding_layer = "items", config = "", operandSegmentSizes = array<i32: 1, 0>} : (tensor<4xf32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%ids: tensor<4xi32>, %w: tensor<4xf32>, %mode: tensor<!tf_type.string>) {
    %3 = "tf.Const"() <{value = dense<"inference"> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
    "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %3) <{device_ordinal = -1 : i64}> : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
    %4 = "tf.Const"() <{value = dense<"train"> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
    "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %4) <{device_ordinal = -1 : i64}> : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
    %users = "tf.RecvTPUEmbeddingActivations"() <{config = ""}> : () -> tensor<4xf32>
    %items = "tf.RecvTPUEmbeddingActivations"() <{config = ""}> : () -> tensor<4xf32>
    "tf.SendTPUEmbeddingGradients"(%items) <{config = "", operandSegmentSizes = array<i32: 1, 0>}> : (tensor<4xf32>) -> ()
    return
  }
}
