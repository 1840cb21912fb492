// passes: expand-space-batch
// Pairs of batch entries interleave, and one row is cropped.
func.func @main(%x: tensor<4x3xf32>) -> (tensor<2x5xf32>) {
  %block = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %margins = "tf.Const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %y = "tf.BatchToSpaceND"(%x, %block, %margins) : (tensor<4x3xf32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4x3xf32>) -> tensor<2x5xf32> {
    %block = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %margins = "tf.Const"() <{value = dense<[[1, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
    %y_Const = "tf.Const"() <{value = dense<[2, 2, 3]> : tensor<3xi64>}> : () -> tensor<3xi64>
    %y_Reshape = "tf.Reshape"(%x, %y_Const) : (tensor<4x3xf32>, tensor<3xi64>) -> tensor<2x2x3xf32>
    %y_Const_5 = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi64>}> : () -> tensor<3xi64>
    %y_Transpose = "tf.Transpose"(%y_Reshape, %y_Const_5) : (tensor<2x2x3xf32>, tensor<3xi64>) -> tensor<2x3x2xf32>
    %y_Const_7 = "tf.Const"() <{value = dense<[2, 6]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y_Reshape_8 = "tf.Reshape"(%y_Transpose, %y_Const_7) : (tensor<2x3x2xf32>, tensor<2xi64>) -> tensor<2x6xf32>
    %y_Const_9 = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y_Const_10 = "tf.Const"() <{value = dense<[2, 5]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y = "tf.Slice"(%y_Reshape_8, %y_Const_9, %y_Const_10) : (tensor<2x6xf32>, tensor<2xi64>, tensor<2xi64>) -> tensor<2x5xf32>
    return %y : tensor<2x5xf32>
  }
}
