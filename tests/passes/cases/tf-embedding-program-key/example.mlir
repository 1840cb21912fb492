// passes: tf-embedding-program-key
// The op moves behind the compile op, and takes its key.
func.func @main() {
  %blank = "tf.Const"() {value = dense<""> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
  %splits = "tf.SplitBatch"(%blank) {mini_batch_splits = ""} : (tensor<1x!tf_type.string>) -> tensor<1xi64>
  %step:2 = "tf._TPUCompileMlir"() {metadata = "step", mlir_module = ""} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  "tf.TPUExecute"(%splits, %step#1) : (tensor<1xi64>, tensor<3x!tf_type.string>) -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    %blank = "tf.Const"() <{value = dense<""> : tensor<1x!tf_type.string>}> : () -> tensor<1x!tf_type.string>
    %step:2 = "tf._TPUCompileMlir"() <{metadata = "step", mlir_module = ""}> : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    %splits = "tf.SplitBatch"(%step#1) {mini_batch_splits = ""} : (tensor<3x!tf_type.string>) -> tensor<1xi64>
    "tf.TPUExecute"(%splits, %step#1) : (tensor<1xi64>, tensor<3x!tf_type.string>) -> ()
    return
  }
}
