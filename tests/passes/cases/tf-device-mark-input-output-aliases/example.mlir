// passes: tf-device-mark-input-output-aliases
// The new value may take the buffer of the old one.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>) {
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf_device.cluster_func"(%old) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>) {
    %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %new = "tf_device.cluster_func"(%old) <{func = @step}> : (tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
  func.func private @step(%x: tensor<4xf32> {tf.aliasing_output = 0 : i64}) -> tensor<4xf32> {
    %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
