// passes: fold-and-merge
// The shape is a constant, so the Reshape changes nothing, and both Neg ops are one.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %s = "tf.Shape"(%x) : (tensor<4xf32>) -> tensor<1xi32>
  %r = "tf.Reshape"(%x, %s) : (tensor<4xf32>, tensor<1xi32>) -> tensor<4xf32>
  %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.Neg"(%r) : (tensor<4xf32>) -> tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %s = "tf.Const"() <{value = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
  %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %a, %a : tensor<4xf32>, tensor<4xf32>
}
