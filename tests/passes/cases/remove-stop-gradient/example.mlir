// passes: remove-stop-gradient
// Its users take its input.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %s = "tf.StopGradient"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Neg"(%s) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
