// passes: tf-embedding-program-key
// The read stays behind the write that must wait for the key, and the Neg stays where it is.
func.func @main(%v: tensor<!tf_type.resource<tensor<1xi64>>>, %x: tensor<f32>) -> (tensor<1xi64>, tensor<f32>) {
  %blank = "tf.Const"() {value = dense<""> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
  %host = "tf_device.launch"() ({
    %splits = "tf.SplitBatch"(%blank) {mini_batch_splits = ""} : (tensor<1x!tf_type.string>) -> tensor<1xi64>
    "tf.AssignVariableOp"(%v, %splits) : (tensor<!tf_type.resource<tensor<1xi64>>>, tensor<1xi64>) -> ()
    %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    tf_device.return %y : tensor<f32>
  }) {device = "CPU:0"} : () -> (tensor<f32>)
  %read = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<1xi64>>>) -> tensor<1xi64>
  "tf_device.launch"() ({
    %step:2 = "tf._TPUCompileMlir"() {metadata = "step", mlir_module = ""} : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    tf_device.return
  }) {device = "CPU:0"} : () -> ()
  return %read, %host : tensor<1xi64>, tensor<f32>
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource<tensor<1xi64>>>, %x: tensor<f32>) -> (tensor<1xi64>, tensor<f32>) {
    %blank = "tf.Const"() <{value = dense<""> : tensor<1x!tf_type.string>}> : () -> tensor<1x!tf_type.string>
    %host = "tf_device.launch"() <{device = "CPU:0"}> ({
      %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %y : tensor<f32>
    }) : () -> tensor<f32>
    %5 = "tf_device.launch"() <{device = "CPU:0"}> ({
      %step:2 = "tf._TPUCompileMlir"() <{metadata = "step", mlir_module = ""}> : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
      tf_device.return %step#1 : tensor<3x!tf_type.string>
    }) : () -> tensor<3x!tf_type.string>
    "tf_device.launch"() <{device = "CPU:0"}> ({
      %splits = "tf.SplitBatch"(%5) {mini_batch_splits = ""} : (tensor<3x!tf_type.string>) -> tensor<1xi64>
      "tf.AssignVariableOp"(%v, %splits) : (tensor<!tf_type.resource<tensor<1xi64>>>, tensor<1xi64>) -> ()
      tf_device.return
    }) : () -> ()
    %read = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<1xi64>>>) -> tensor<1xi64>
    return %read, %host : tensor<1xi64>, tensor<f32>
  }
}
