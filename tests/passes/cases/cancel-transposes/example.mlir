// passes: cancel-transposes
// Relu does not care for the layout.
func.func @main(%x: tensor<2x5x5x4xf32>) -> (tensor<2x5x5x4xf32>) {
  %there = "tf.Const"() {value = dense<[0, 3, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %back = "tf.Const"() {value = dense<[0, 2, 3, 1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %t = "tf.Transpose"(%x, %there) : (tensor<2x5x5x4xf32>, tensor<4xi32>) -> tensor<2x4x5x5xf32>
  %r = "tf.Relu"(%t) : (tensor<2x4x5x5xf32>) -> tensor<2x4x5x5xf32>
  %y = "tf.Transpose"(%r, %back) : (tensor<2x4x5x5xf32>, tensor<4xi32>) -> tensor<2x5x5x4xf32>
  return %y : tensor<2x5x5x4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<2x5x5x4xf32>) -> tensor<2x5x5x4xf32> {
    %r = "tf.Relu"(%x) : (tensor<2x5x5x4xf32>) -> tensor<2x5x5x4xf32>
    return %r : tensor<2x5x5x4xf32>
  }
}
