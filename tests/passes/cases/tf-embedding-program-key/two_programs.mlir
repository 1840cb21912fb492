// passes: tf-embedding-program-key
// Each op gets the key of the program that it feeds.
func.func @main() {
  %blank = "tf.Const"() {value = dense<""> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
  %train:2 = "tf._TPUCompileMlir"() {metadata = "train", mlir_module = ""} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  %a = "tf.SplitBatch"(%blank) {mini_batch_splits = ""} : (tensor<1x!tf_type.string>) -> tensor<1xi64>
  "tf.TPUExecute"(%a, %train#1) : (tensor<1xi64>, tensor<3x!tf_type.string>) -> ()
  %host = "tf_device.launch"() ({
    %b = "tf.SplitBatch"(%blank) {mini_batch_splits = ""} : (tensor<1x!tf_type.string>) -> tensor<1xi64>
    tf_device.return %b : tensor<1xi64>
  }) {device = "CPU:0"} : () -> (tensor<1xi64>)
  %test:2 = "tf._TPUCompileMlir"() {metadata = "test", mlir_module = ""} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
  "tf.TPUExecute"(%host, %test#1) : (tensor<1xi64>, tensor<3x!tf_type.string>) -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    %blank = "tf.Const"() <{value = dense<""> : tensor<1x!tf_type.string>}> : () -> tensor<1x!tf_type.string>
    %train:2 = "tf._TPUCompileMlir"() <{metadata = "train", mlir_module = ""}> : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    %a = "tf.SplitBatch"(%train#1) {mini_batch_splits = ""} : (tensor<3x!tf_type.string>) -> tensor<1xi64>
    "tf.TPUExecute"(%a, %train#1) : (tensor<1xi64>, tensor<3x!tf_type.string>) -> ()
    %test:2 = "tf._TPUCompileMlir"() <{metadata = "test", mlir_module = ""}> : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    %host = "tf_device.launch"() <{device = "CPU:0"}> ({
      %b = "tf.SplitBatch"(%test#1) {mini_batch_splits = ""} : (tensor<3x!tf_type.string>) -> tensor<1xi64>
      tf_device.return %b : tensor<1xi64>
    }) : () -> tensor<1xi64>
    "tf.TPUExecute"(%host, %test#1) : (tensor<1xi64>, tensor<3x!tf_type.string>) -> ()
    return
  }
}
