// passes: inline
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %call = "tf.PartitionedCall"(%x) {f = @layer, device = "/CPU:0"} : (tensor<f32>) -> tensor<f32>
  return %call : tensor<f32>
}
func.func private @layer(%x: tensor<f32>) -> tensor<f32> {
  %relu = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
  %neg = "tf.Neg"(%relu) {device = "/GPU:0"} : (tensor<f32>) -> tensor<f32>
  return %neg : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %call_relu = "tf.Relu"(%x) {device = "/CPU:0"} : (tensor<f32>) -> tensor<f32>
    %call_neg = "tf.Neg"(%call_relu) {device = "/GPU:0"} : (tensor<f32>) -> tensor<f32>
    return %call_neg : tensor<f32>
  }
}
