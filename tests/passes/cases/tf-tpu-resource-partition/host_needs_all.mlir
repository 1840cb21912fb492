// passes: tf-tpu-resource-partition
// The first shard is not the whole value, even with no sharding to say so.
func.func @main(%v0: tensor<!tf_type.resource<tensor<2xf32>>>, %v1: tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<4xf32> {
  %v = "tf.TPUPartitionedInputV2"(%v0, %v1) {_XlaSharding = "", partition_dims = [2]} : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<!tf_type.resource<tensor<4xf32>>>
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf_device.cluster_func"(%old) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  return %old : tensor<4xf32>
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- rejected: invalid-sharding
