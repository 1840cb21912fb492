// passes: fold-and-merge
// The positions of a constant mask are a constant, of a size that only folding finds.
func.func @main() -> (tensor<2x2xf32>, tensor<i32>) {
  %ones = "tf.Const"() {value = dense<1.0> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %twos = "tf.Const"() {value = dense<2.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %all = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %d = "tf.MatrixSetDiagV3"(%ones, %twos, %zero) : (tensor<2x2xf32>, tensor<2xf32>, tensor<i32>) -> tensor<2x2xf32>
  %b = "tf.MatrixBandPart"(%d, %zero, %all) : (tensor<2x2xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
  %w = "tf.Where"(%b) : (tensor<2x2xf32>) -> tensor<?x2xi64>
  %n = "tf.Size"(%w) : (tensor<?x2xi64>) -> tensor<i32>
  return %b, %n : tensor<2x2xf32>, tensor<i32>
}
// ----- expected
func.func @main() -> (tensor<2x2xf32>, tensor<i32>) {
  %ones = "tf.Const"() <{value = dense<1.0> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
  %twos = "tf.Const"() <{value = dense<2.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  %zero = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %all = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %d = "tf.Const"() <{value = dense<[[2.0, 1.0], [1.0, 2.0]]> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
  %b = "tf.Const"() <{value = dense<[[2.0, 1.0], [0.0, 2.0]]> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
  %w = "tf.Const"() <{value = dense<[[0, 0], [0, 1], [1, 1]]> : tensor<3x2xi64>}> : () -> tensor<3x2xi64>
  %n = "tf.Const"() <{value = dense<6> : tensor<i32>}> : () -> tensor<i32>
  return %b, %n : tensor<2x2xf32>, tensor<i32>
}
