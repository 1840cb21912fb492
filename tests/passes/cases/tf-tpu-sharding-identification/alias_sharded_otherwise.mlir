// passes: tf-tpu-sharding-identification
// One buffer cannot have two layouts.
func.func @main(%x: tensor<4xf32>) {
  %y = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
func.func private @step(%x: tensor<4xf32> {tf.aliasing_output = 0}) -> tensor<4xf32> {
  %s = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.XlaSharding"(%s) {_XlaSharding = "{replicated}"} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- rejected: sharding-mismatch
