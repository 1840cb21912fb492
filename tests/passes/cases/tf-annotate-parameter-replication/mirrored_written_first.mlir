// passes: tf-annotate-parameter-replication
// Each replica has stored its own input in its copy.
func.func @main(%v0: tensor<!tf_type.resource<tensor<4xf32>>>, %v1: tensor<!tf_type.resource<tensor<4xf32>>>, %a: tensor<4xf32>, %b: tensor<4xf32>) {
  tf_device.replicate([%v0, %v1] as %v: tensor<!tf_type.resource<tensor<4xf32>>>, [%a, %b] as %x: tensor<4xf32>) {_mirrored_variable_indices = [0], n = 2 : i32} {
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    %w = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %y = "tf_device.cluster_func"(%w) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return
  }
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- unchanged
