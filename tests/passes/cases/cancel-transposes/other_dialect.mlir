// passes: cancel-transposes
// An op of another dialect keeps its types.
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %p = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %a = "tf.Transpose"(%x, %p) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %b = "tfl.relu"(%a) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %c = "tf.Transpose"(%b, %p) : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  return %c : tensor<2x3xf32>
}
// ----- unchanged
