// passes: tf-embedding-program-key
// The program is compiled for a shape that the op computes.
func.func @main() {
  %blank = "tf.Const"() {value = dense<""> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
  %splits = "tf.SplitBatch"(%blank) {mini_batch_splits = ""} : (tensor<1x!tf_type.string>) -> tensor<1xi64>
  %step:2 = "tf._TPUCompileMlir"(%splits) {metadata = "step", mlir_module = ""} : (tensor<1xi64>) -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  return
}
// ----- rejected: program-key-cycle
