// passes: expand-gradients
// A sum over all but the channels.
func.func @main(%dy: tensor<2x4x5x5xf32>) -> (tensor<4xf32>) {
  %db = "tf.BiasAddGrad"(%dy) {data_format = "NCHW"} : (tensor<2x4x5x5xf32>) -> tensor<4xf32>
  return %db : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%dy: tensor<2x4x5x5xf32>) -> tensor<4xf32> {
    %db_Const = "tf.Const"() <{value = dense<[0, 2, 3]> : tensor<3xi64>}> : () -> tensor<3xi64>
    %db = "tf.Sum"(%dy, %db_Const) : (tensor<2x4x5x5xf32>, tensor<3xi64>) -> tensor<4xf32>
    return %db : tensor<4xf32>
  }
}
