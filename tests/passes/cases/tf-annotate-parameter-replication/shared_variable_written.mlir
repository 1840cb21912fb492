// passes: tf-annotate-parameter-replication
// One replica may read what the other has written.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %a: tensor<4xf32>, %b: tensor<4xf32>) {
  tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
    %w = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %y = "tf_device.cluster_func"(%w) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_device.return
  }
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- unchanged
