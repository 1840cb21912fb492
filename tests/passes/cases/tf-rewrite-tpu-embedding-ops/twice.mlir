// passes: tf-rewrite-tpu-embedding-ops
// One step has one batch of embeddings.
func.func @main() {
  %first = "tf.RecvTPUEmbeddingActivations"() {config = "tables"} : () -> tensor<4xf32>
  %second = "tf.RecvTPUEmbeddingActivations"() {config = "tables"} : () -> tensor<4xf32>
  return
}
// ----- rejected: repeated-embedding-op
