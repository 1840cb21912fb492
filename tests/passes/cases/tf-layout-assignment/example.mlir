// passes: tf-layout-assignment{force-data-format=NHWC}
// The op changes layout between two transposes.
func.func @main(%x: tensor<2x4x5x5xf32>) -> (tensor<2x4x3x3xf32>) {
  %y = "tf.MaxPool"(%x) {data_format = "NCHW", ksize = [1, 1, 2, 2], padding = "SAME", strides = [1, 1, 2, 2]} : (tensor<2x4x5x5xf32>) -> tensor<2x4x3x3xf32>
  return %y : tensor<2x4x3x3xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<2x4x5x5xf32>) -> tensor<2x4x3x3xf32> {
    %y_Const = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi64>}> : () -> tensor<4xi64>
    %y_Transpose = "tf.Transpose"(%x, %y_Const) : (tensor<2x4x5x5xf32>, tensor<4xi64>) -> tensor<2x5x5x4xf32>
    %y_MaxPool = "tf.MaxPool"(%y_Transpose) <{data_format = "NHWC", explicit_paddings = [], ksize = [1, 2, 2, 1], padding = "SAME", strides = [1, 2, 2, 1]}> : (tensor<2x5x5x4xf32>) -> tensor<2x3x3x4xf32>
    %y_Const_4 = "tf.Const"() <{value = dense<[0, 3, 1, 2]> : tensor<4xi64>}> : () -> tensor<4xi64>
    %y = "tf.Transpose"(%y_MaxPool, %y_Const_4) : (tensor<2x3x3x4xf32>, tensor<4xi64>) -> tensor<2x4x3x3xf32>
    return %y : tensor<2x4x3x3xf32>
  }
}
