// passes: tf-embedding-program-key
// The function compiles nothing.
func.func @main() {
  %blank = "tf.Const"() {value = dense<""> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
  %splits = "tf.SplitBatch"(%blank) {mini_batch_splits = ""} : (tensor<1x!tf_type.string>) -> tensor<1xi64>
  return
}
// ----- rejected: no-program-key
