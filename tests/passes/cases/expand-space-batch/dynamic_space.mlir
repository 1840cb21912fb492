// passes: expand-space-batch
// Other dimensions may not.
func.func @main(%x: tensor<2x?xf32>) -> (tensor<*xf32>) {
  %block = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %margins = "tf.Const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %y = "tf.SpaceToBatchND"(%x, %block, %margins) : (tensor<2x?xf32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
// ----- unchanged
