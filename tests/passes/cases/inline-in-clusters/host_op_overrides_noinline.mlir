// passes: inline-in-clusters
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %step = "tf_device.cluster"() ({
    %a = "tf.PartitionedCall"(%x) {f = @logged, _noinline = true} : (tensor<f32>) -> tensor<f32>
    %b = "tf.PartitionedCall"(%a) {f = @plain, _noinline = true} : (tensor<f32>) -> tensor<f32>
    %c = "tf.PartitionedCall"(%b) {f = @plain, _XlaMustCompile = true} : (tensor<f32>) -> tensor<f32>
    tf_device.return %c : tensor<f32>
  }) : () -> tensor<f32>
  return %step : tensor<f32>
}
func.func private @logged(%x: tensor<f32>) -> tensor<f32> {
  %neg = "tf.Neg"(%x) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<f32>
  return %neg : tensor<f32>
}
func.func private @plain(%x: tensor<f32>) -> tensor<f32> {
  %relu = "tf.Relu"(%x) {device = ""} : (tensor<f32>) -> tensor<f32>
  return %relu : tensor<f32>
}
func.func private @endless() {
  func.call @endless() : () -> ()
  "tf.PartitionedCall"() {f = @elsewhere} : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %step = "tf_device.cluster"() ({
      %a_neg = "tf.Neg"(%x) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<f32>
      %b = "tf.PartitionedCall"(%a_neg) <{f = @plain}> {_noinline = true} : (tensor<f32>) -> tensor<f32>
      %c_relu = "tf.Relu"(%b) : (tensor<f32>) -> tensor<f32>
      tf_device.return %c_relu : tensor<f32>
    }) : () -> tensor<f32>
    return %step : tensor<f32>
  }
  func.func private @plain(%x: tensor<f32>) -> tensor<f32> {
    %relu = "tf.Relu"(%x) {device = ""} : (tensor<f32>) -> tensor<f32>
    return %relu : tensor<f32>
  }
  func.func private @endless() {
    "func.call"() <{callee = @endless}> : () -> ()
    "tf.PartitionedCall"() <{f = @elsewhere}> : () -> ()
    return
  }
}
