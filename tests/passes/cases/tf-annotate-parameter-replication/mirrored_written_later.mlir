// passes: tf-annotate-parameter-replication
// The copies still agree when they are read.
func.func @main(%v0: tensor<!tf_type.resource<tensor<4xf32>>>, %v1: tensor<!tf_type.resource<tensor<4xf32>>>, %a: tensor<4xf32>, %b: tensor<4xf32>) {
  tf_device.replicate([%v0, %v1] as %v: tensor<!tf_type.resource<tensor<4xf32>>>, [%a, %b] as %x: tensor<4xf32>) {_mirrored_variable_indices = [0], n = 2 : i32} {
    %w = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %y = "tf_device.cluster_func"(%w) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_device.return
  }
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%v0: tensor<!tf_type.resource<tensor<4xf32>>>, %v1: tensor<!tf_type.resource<tensor<4xf32>>>, %a: tensor<4xf32>, %b: tensor<4xf32>) {
    tf_device.replicate([%v0, %v1] as %v: tensor<!tf_type.resource<tensor<4xf32>>>, [%a, %b] as %x: tensor<4xf32>) {_mirrored_variable_indices = [0], n = 2 : i32} {
      %w = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      %y = "tf_device.cluster_func"(%w) <{func = @step}> : (tensor<4xf32>) -> tensor<4xf32>
      "tf.AssignVariableOp"(%v, %y) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return
    }
    return
  }
  func.func private @step(%x: tensor<4xf32> {mhlo.is_same_data_across_replicas = true}) -> tensor<4xf32> {
    %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
