// passes: tf-device-mark-input-output-aliases
// Two inputs share the buffer.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>) {
  %same = "tf.Identity"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<!tf_type.resource<tensor<4xf32>>>
  %a = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %b = "tf.ReadVariableOp"(%same) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf_device.cluster_func"(%a, %b) {func = @step} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
func.func private @step(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  return %b : tensor<4xf32>
}
// ----- unchanged
