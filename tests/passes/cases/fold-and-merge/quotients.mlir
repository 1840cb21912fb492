// passes: fold-and-merge
// Only the division by a power of two is exact on a TPU.
func.func @main() -> (tensor<f32>, tensor<f32>) {
  %three = "tf.Const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %four = "tf.Const"() {value = dense<4.0> : tensor<f32>} : () -> tensor<f32>
  %a = "tf.RealDiv"(%three, %four) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %b = "tf.RealDiv"(%four, %three) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %a, %b : tensor<f32>, tensor<f32>
}
// ----- expected
func.func @main() -> (tensor<f32>, tensor<f32>) {
  %three = "tf.Const"() <{value = dense<3.0> : tensor<f32>}> : () -> tensor<f32>
  %four = "tf.Const"() <{value = dense<4.0> : tensor<f32>}> : () -> tensor<f32>
  %a = "tf.Const"() <{value = dense<0.75> : tensor<f32>}> : () -> tensor<f32>
  %b = "tf.RealDiv"(%four, %three) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %a, %b : tensor<f32>, tensor<f32>
}
