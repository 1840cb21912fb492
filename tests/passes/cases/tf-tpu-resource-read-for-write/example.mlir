// passes: tf-tpu-resource-read-for-write
// The variable is only written, and becomes an input too.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>) {
  %new = "tf_device.cluster_func"(%x) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>) {
    %2 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %new = "tf_device.cluster_func"(%x, %2) <{func = @step}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
  func.func private @step(%x: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
