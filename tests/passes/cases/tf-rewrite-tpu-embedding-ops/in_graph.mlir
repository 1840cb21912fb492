// passes: tf-rewrite-tpu-embedding-ops
// A graph has no start at which the data could be received.
func.func @main() {
  tf_executor.graph {
    %rows, %done = tf_executor.island wraps "tf.RecvTPUEmbeddingActivations"() {config = "tables"} : () -> tensor<4xf32>
    tf_executor.fetch %done : !tf_executor.control
  }
  return
}
// ----- unchanged
