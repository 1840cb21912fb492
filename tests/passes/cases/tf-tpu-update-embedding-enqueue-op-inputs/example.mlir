// passes: tf-tpu-update-embedding-enqueue-op-inputs
// Gradients are sent for the lookup, so its batch is one for training.
func.func @main(%ids: tensor<4xi32>, %w: tensor<4xf32>, %mode: tensor<!tf_type.string>) {
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %mode) {_tpu_embedding_layer = "users", device_ordinal = -1 : i64} : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  %users = "tf.RecvTPUEmbeddingActivations"() {_tpu_embedding_layer = "users", config = ""} : () -> tensor<4xf32>
  "tf.SendTPUEmbeddingGradients"(%users) {_tpu_embedding_layer = "users", config = "", operandSegmentSizes = array<i32: 1, 0>} : (tensor<4xf32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%ids: tensor<4xi32>, %w: tensor<4xf32>, %mode: tensor<!tf_type.string>) {
    %3 = "tf.Const"() <{value = dense<"train"> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
    "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %w, %3) <{device_ordinal = -1 : i64}> : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
    %users = "tf.RecvTPUEmbeddingActivations"() <{config = ""}> : () -> tensor<4xf32>
    "tf.SendTPUEmbeddingGradients"(%users) <{config = "", operandSegmentSizes = array<i32: 1, 0>}> : (tensor<4xf32>) -> ()
    return
  }
}
