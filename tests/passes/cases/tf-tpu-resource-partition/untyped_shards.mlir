// passes: tf-tpu-resource-partition
// The handles of a traced GraphDef do not say what they hold, so the accesses give the types.
func.func @main(%v0: tensor<!tf_type.resource>, %v1: tensor<!tf_type.resource>) {
  %v = "tf.TPUPartitionedInputV2"(%v0, %v1) {_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]} : (tensor<!tf_type.resource>, tensor<!tf_type.resource>) -> tensor<!tf_type.resource>
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<4xf32>
  %new = "tf_device.cluster_func"(%old) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource>, tensor<4xf32>) -> ()
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%v0: tensor<!tf_type.resource>, %v1: tensor<!tf_type.resource>) {
    %old_ReadVariableOp = "tf.ReadVariableOp"(%v0) : (tensor<!tf_type.resource>) -> tensor<2xf32>
    %old_ReadVariableOp_3 = "tf.ReadVariableOp"(%v1) : (tensor<!tf_type.resource>) -> tensor<2xf32>
    %old_TPUPartitionedInputV2 = "tf.TPUPartitionedInputV2"(%old_ReadVariableOp, %old_ReadVariableOp_3) <{_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
    %new = "tf_device.cluster_func"(%old_TPUPartitionedInputV2) <{func = @step}> {num_cores_per_replica = 2 : i64, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
    %6:2 = "tf.TPUPartitionedOutputV2"(%new) <{_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]}> : (tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    "tf.AssignVariableOp"(%v0, %6#0) <{validate_shape = false}> : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
    "tf.AssignVariableOp"(%v1, %6#1) <{validate_shape = false}> : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
    return
  }
  func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
