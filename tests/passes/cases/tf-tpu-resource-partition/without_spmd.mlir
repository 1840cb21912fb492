// passes: tf-tpu-resource-partition
// Only SPMD clusters take shards.
func.func @main(%v0: tensor<!tf_type.resource<tensor<2xf32>>>, %v1: tensor<!tf_type.resource<tensor<2xf32>>>) {
  %v = "tf.TPUPartitionedInputV2"(%v0, %v1) {_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]} : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<!tf_type.resource<tensor<4xf32>>>
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf_device.cluster_func"(%old) {func = @step} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- unchanged
