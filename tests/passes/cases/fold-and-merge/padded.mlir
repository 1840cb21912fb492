// passes: fold-and-merge
// The true size is %n, whatever the type says.
func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> (tensor<1xi32>) {
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %p = "tf.XlaSetDynamicDimensionSize"(%x, %zero, %n) : (tensor<4xf32>, tensor<i32>, tensor<i32>) -> tensor<4xf32>
  %q = "tf.Neg"(%p) : (tensor<4xf32>) -> tensor<4xf32>
  %s = "tf.Shape"(%q) : (tensor<4xf32>) -> tensor<1xi32>
  return %s : tensor<1xi32>
}
// ----- unchanged
