// passes: tf-tpu-resource-read-for-write
// The handle does not exist before the call.
func.func @main(%u: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>) {
  %new = "tf_device.cluster_func"(%x) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
  %v = "tf.Identity"(%u) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<!tf_type.resource<tensor<4xf32>>>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- unchanged
