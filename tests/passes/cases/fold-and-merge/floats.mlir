// passes: fold-and-merge
// A product of constants folds, and then merges with an equal constant.
func.func @main() -> (tensor<f32>, tensor<f32>) {
  %a = "tf.Const"() {value = dense<1.5> : tensor<f32>} : () -> tensor<f32>
  %b = "tf.Const"() {value = dense<2.25> : tensor<f32>} : () -> tensor<f32>
  %m = "tf.Mul"(%a, %a) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %m, %b : tensor<f32>, tensor<f32>
}
// ----- expected
func.func @main() -> (tensor<f32>, tensor<f32>) {
  %a = "tf.Const"() <{value = dense<1.5> : tensor<f32>}> : () -> tensor<f32>
  %b = "tf.Const"() <{value = dense<2.25> : tensor<f32>}> : () -> tensor<f32>
  return %b, %b : tensor<f32>, tensor<f32>
}
