// passes: hoist-compilation
// The shape comes from outside, so one compilation serves both replicas.
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>, %shape: tensor<1xi64>) {
  tf_device.replicate([%a, %b] as %x: tensor<?xf32>) {n = 2 : i32} {
    %c:2 = "tf._TPUCompileMlir"(%shape) {device = "/device:CPU:0", metadata = "", mlir_module = ""} : (tensor<1xi64>) -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    "tf.TPUCompileSucceededAssert"(%c#0) : (tensor<!tf_type.string>) -> ()
    "tf.TPUExecute"(%x, %c#1) {device = "TPU_REPLICATED_CORE_0"} : (tensor<?xf32>, tensor<3x!tf_type.string>) -> ()
    tf_device.return
  }
  return
}
// ----- expected
module {
  func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>, %shape: tensor<1xi64>) {
    %c:2 = "tf._TPUCompileMlir"(%shape) <{metadata = "", mlir_module = ""}> {device = "/device:CPU:0"} : (tensor<1xi64>) -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
    "tf.TPUCompileSucceededAssert"(%c#0) : (tensor<!tf_type.string>) -> ()
    tf_device.replicate([%a, %b] as %x: tensor<?xf32>) {n = 2 : i32} {
      "tf.TPUExecute"(%x, %c#1) {device = "TPU_REPLICATED_CORE_0"} : (tensor<?xf32>, tensor<3x!tf_type.string>) -> ()
      tf_device.return
    }
    return
  }
}
