// passes: tf-device-mark-input-output-aliases
// The host uses the old value too.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32> {
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf_device.cluster_func"(%old) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return %old : tensor<4xf32>
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- unchanged
