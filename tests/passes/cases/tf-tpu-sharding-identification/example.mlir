// passes: tf-tpu-sharding-identification
// The annotation reaches the argument, and through Neg the result.
func.func @main(%x: tensor<4xf32>) {
  %y = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %s = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Neg"(%s) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {input_sharding_configuration = ["{devices=[2]0,1}"], num_cores_per_replica = 2 : i64, output_sharding_configuration = ["{devices=[2]0,1}"], use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
  func.func private @step(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]0,1}"}) -> (tensor<4xf32> {mhlo.sharding = "{devices=[2]0,1}"}) {
    %s = "tf.XlaSharding"(%x) <{_XlaSharding = "{devices=[2]0,1}"}> : (tensor<4xf32>) -> tensor<4xf32>
    %y = "tf.Neg"(%s) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
