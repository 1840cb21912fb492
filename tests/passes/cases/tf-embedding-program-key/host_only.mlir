// passes: tf-embedding-program-key{keep-unmatched=true}
// A graph that compiles nothing keeps its constant.
func.func @main() {
  %blank = "tf.Const"() {value = dense<""> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
  %splits = "tf.SplitBatch"(%blank) {mini_batch_splits = ""} : (tensor<1x!tf_type.string>) -> tensor<1xi64>
  return
}
// ----- unchanged
