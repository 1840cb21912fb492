// passes: tf-annotate-parameter-replication
// The handle stands for a variable on each device.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>> {tf._composite_device = "/device:COMPOSITE:0"}, %a: tensor<4xf32>, %b: tensor<4xf32>) {
  tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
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
