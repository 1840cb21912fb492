// passes: tf-device-decompose-resource-ops
// The shape of a variable whose type states it is a constant.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<1xi32> {
  %shape = "tf.VariableShape"(%var) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<1xi32>
  return %shape : tensor<1xi32>
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<1xi32> {
    %1 = "tf.Const"() <{value = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
    return %1 : tensor<1xi32>
  }
}
