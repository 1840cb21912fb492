// passes: generalize-space-batch
// The block size becomes an input.
func.func @main(%x: tensor<4x2x2x1xf32>, %crops: tensor<2x2xi32>) -> (tensor<*xf32>) {
  %y = "tf.BatchToSpace"(%x, %crops) {block_size = 2} : (tensor<4x2x2x1xf32>, tensor<2x2xi32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4x2x2x1xf32>, %crops: tensor<2x2xi32>) -> tensor<*xf32> {
    %y_Const = "tf.Const"() <{value = dense<2> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y = "tf.BatchToSpaceND"(%x, %y_Const, %crops) : (tensor<4x2x2x1xf32>, tensor<2xi64>, tensor<2x2xi32>) -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
