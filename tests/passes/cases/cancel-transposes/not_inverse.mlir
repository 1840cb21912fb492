// passes: cancel-transposes
// Twice the same order is no round trip.
func.func @main(%x: tensor<*xf32>) -> (tensor<*xf32>) {
  %there = "tf.Const"() {value = dense<[0, 3, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %t = "tf.Transpose"(%x, %there) : (tensor<*xf32>, tensor<4xi32>) -> tensor<*xf32>
  %y = "tf.Transpose"(%t, %there) : (tensor<*xf32>, tensor<4xi32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
// ----- unchanged
