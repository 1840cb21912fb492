// passes: tf-tpu-sharding-identification
// A replica has two cores.
func.func @main(%x: tensor<4xf32>) {
  %y = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) {device = "/device:TPU_REPLICATED_CORE:2"} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- rejected: core-count
