// passes: fold-and-merge
// The second Reshape undoes the first.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %two = "tf.Const"() {value = dense<2> : tensor<2xi32>} : () -> tensor<2xi32>
  %four = "tf.Const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %a = "tf.Reshape"(%x, %two) : (tensor<4xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %b = "tf.Reshape"(%a, %four) : (tensor<2x2xf32>, tensor<1xi32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %two = "tf.Const"() <{value = dense<2> : tensor<2xi32>}> : () -> tensor<2xi32>
  %four = "tf.Const"() <{value = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
  %a = "tf.Reshape"(%x, %two) : (tensor<4xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %x : tensor<4xf32>
}
