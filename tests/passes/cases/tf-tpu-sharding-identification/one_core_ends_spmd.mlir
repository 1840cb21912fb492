// passes: tf-tpu-sharding-identification
// SPMD cannot keep a value on one core.
func.func @main(%x: tensor<4xf32>) {
  %y = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
func.func private @step(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.XlaSharding"(%x) {_XlaSharding = "{maximal device=1}"} : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {input_sharding_configuration = ["\08\01\1A\01\01\22\01\00"], num_cores_per_replica = 2 : i64, output_sharding_configuration = ["\08\01\1A\01\01\22\01\00"], use_spmd_for_xla_partitioning = false} : (tensor<4xf32>) -> tensor<4xf32>
    return
  }
  func.func private @step(%x: tensor<4xf32> {mhlo.sharding = "\08\01\1A\01\01\22\01\00"}) -> (tensor<4xf32> {mhlo.sharding = "\08\01\1A\01\01\22\01\00"}) {
    %y = "tf.XlaSharding"(%x) <{_XlaSharding = "{maximal device=1}"}> : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
