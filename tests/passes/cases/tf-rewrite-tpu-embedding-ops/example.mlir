// passes: tf-rewrite-tpu-embedding-ops
// Both ops share the deduplication data of their batch.
func.func @main() {
  %rows = "tf.RecvTPUEmbeddingActivations"() {config = "tables"} : () -> tensor<4xf32>
  "tf.SendTPUEmbeddingGradients"(%rows) {config = "tables", operandSegmentSizes = array<i32: 1, 0>} : (tensor<4xf32>) -> ()
  return
}
// ----- expected
func.func @main() {
  %data = "tf.XlaRecvTPUEmbeddingDeduplicationData"() {config = "tables"} : () -> tensor<!tf_type.variant>
  %rows = "tf.XlaRecvTPUEmbeddingActivations"(%data) {config = "tables"} : (tensor<!tf_type.variant>) -> tensor<4xf32>
  "tf.XlaSendTPUEmbeddingGradients"(%rows, %data) {config = "tables", operandSegmentSizes = array<i32: 1, 0, 1>} : (tensor<4xf32>, tensor<!tf_type.variant>) -> ()
  return
}
