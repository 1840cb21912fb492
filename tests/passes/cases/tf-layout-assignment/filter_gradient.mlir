// passes: tf-layout-assignment{force-data-format=NCHW}
// The sizes of a filter are the same in both layouts.
func.func @main(%x: tensor<*xf32>, %sizes: tensor<4xi32>, %dy: tensor<*xf32>) -> (tensor<*xf32>) {
  %dw = "tf.Conv2DBackpropFilter"(%x, %sizes, %dy) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<*xf32>, tensor<4xi32>, tensor<*xf32>) -> tensor<*xf32>
  return %dw : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<*xf32>, %sizes: tensor<4xi32>, %dy: tensor<*xf32>) -> tensor<*xf32> {
    %dw_Const = "tf.Const"() <{value = dense<[0, 3, 1, 2]> : tensor<4xi64>}> : () -> tensor<4xi64>
    %dw_Transpose = "tf.Transpose"(%x, %dw_Const) : (tensor<*xf32>, tensor<4xi64>) -> tensor<*xf32>
    %dw_Transpose_5 = "tf.Transpose"(%dy, %dw_Const) : (tensor<*xf32>, tensor<4xi64>) -> tensor<*xf32>
    %dw = "tf.Conv2DBackpropFilter"(%dw_Transpose, %sizes, %dw_Transpose_5) <{data_format = "NCHW", dilations = [1, 1, 1, 1], explicit_paddings = [], padding = "SAME", strides = [1, 1, 2, 2]}> : (tensor<*xf32>, tensor<4xi32>, tensor<*xf32>) -> tensor<*xf32>
    return %dw : tensor<*xf32>
  }
}
