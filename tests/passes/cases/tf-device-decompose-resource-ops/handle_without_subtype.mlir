// passes: tf-device-decompose-resource-ops
// The dtype comes from the data, and the shape is unknown.
func.func @main(%var: tensor<!tf_type.resource>, %x: tensor<4xf32>) {
  "tf.AssignSubVariableOp"(%var, %x) : (tensor<!tf_type.resource>, tensor<4xf32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource>, %arg1: tensor<4xf32>) {
    %2 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource>) -> tensor<*xf32>
    %3 = "tf.Sub"(%2, %arg1) : (tensor<*xf32>, tensor<4xf32>) -> tensor<*xf32>
    "tf.AssignVariableOp"(%arg0, %3) <{validate_shape = false}> : (tensor<!tf_type.resource>, tensor<*xf32>) -> ()
    return
  }
}
