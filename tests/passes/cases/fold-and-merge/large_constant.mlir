// passes: fold-and-merge
// A large Fill stays an op.
func.func @main() -> (tensor<1000x1000xf32>) {
  %s = "tf.Const"() {value = dense<1000> : tensor<2xi32>} : () -> tensor<2xi32>
  %o = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %f = "tf.Fill"(%s, %o) : (tensor<2xi32>, tensor<f32>) -> tensor<1000x1000xf32>
  return %f : tensor<1000x1000xf32>
}
// ----- unchanged
