// passes: expand-space-batch
// The batch may be unknown.
func.func @main(%x: tensor<?x3xf32>) -> (tensor<*xf32>) {
  %block = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %margins = "tf.Const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %y = "tf.SpaceToBatchND"(%x, %block, %margins) : (tensor<?x3xf32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<?x3xf32>) -> tensor<*xf32> {
    %block = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %margins = "tf.Const"() <{value = dense<[[1, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
    %y_Const = "tf.Const"() <{value = dense<[[0, 0], [1, 0]]> : tensor<2x2xi64>}> : () -> tensor<2x2xi64>
    %y_Pad = "tf.Pad"(%x, %y_Const) : (tensor<?x3xf32>, tensor<2x2xi64>) -> tensor<?x4xf32>
    %y_Const_5 = "tf.Const"() <{value = dense<[-1, 2, 2]> : tensor<3xi64>}> : () -> tensor<3xi64>
    %y_Reshape = "tf.Reshape"(%y_Pad, %y_Const_5) : (tensor<?x4xf32>, tensor<3xi64>) -> tensor<?x2x2xf32>
    %y_Const_7 = "tf.Const"() <{value = dense<[2, 0, 1]> : tensor<3xi64>}> : () -> tensor<3xi64>
    %y_Transpose = "tf.Transpose"(%y_Reshape, %y_Const_7) : (tensor<?x2x2xf32>, tensor<3xi64>) -> tensor<2x?x2xf32>
    %y_Const_9 = "tf.Const"() <{value = dense<[-1, 2]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y = "tf.Reshape"(%y_Transpose, %y_Const_9) : (tensor<2x?x2xf32>, tensor<2xi64>) -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
