// passes: tf-tpu-sharding-identification
// The direct annotation counts, though the other comes later.
func.func @main(%x: tensor<4xf32>) {
  %y = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %s = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<4xf32>) -> tensor<4xf32>
  %n = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.XlaSharding"(%n) {_XlaSharding = "{replicated}"} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {input_sharding_configuration = ["{devices=[2]0,1}"], num_cores_per_replica = 2 : i64, output_sharding_configuration = ["{replicated}"], use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
  func.func private @step(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]0,1}"}) -> (tensor<4xf32> {mhlo.sharding = "{replicated}"}) {
    %s = "tf.XlaSharding"(%x) <{_XlaSharding = "{devices=[2]0,1}"}> : (tensor<4xf32>) -> tensor<4xf32>
    %n = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %y = "tf.XlaSharding"(%n) <{_XlaSharding = "{replicated}"}> : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
