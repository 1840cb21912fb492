// passes: tf-tpu-resource-partition
// The handle stands for a variable on each of several devices, and the host would read one.
func.func @main(%v0: tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32> {
  %v = "tf.TPUPartitionedInputV2"(%v0) {_XlaSharding = "", partition_dims = [], is_packed = true} : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<!tf_type.resource<tensor<4xf32>>>
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf_device.cluster_func"(%old) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  "test.Log"(%old) : (tensor<4xf32>) -> ()
  return %new : tensor<4xf32>
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
// ----- rejected: invalid-sharding
