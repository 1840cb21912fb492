// passes: tf-tpu-sharding-identification
// A scalar factor keeps the shape, known or not.
func.func @main(%x: tensor<*xf32>) {
  %y = "tf_device.cluster_func"(%x) {func = @step, num_cores_per_replica = 2, use_spmd_for_xla_partitioning = true} : (tensor<*xf32>) -> tensor<*xf32>
  return
}
func.func private @step(%x: tensor<*xf32>) -> tensor<*xf32> {
  %c = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %m = "tf.Mul"(%x, %c) : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
  %y = "tf.XlaSharding"(%m) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<*xf32>) {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {input_sharding_configuration = ["{devices=[2]0,1}"], num_cores_per_replica = 2 : i64, output_sharding_configuration = ["{devices=[2]0,1}"], use_spmd_for_xla_partitioning = true} : (tensor<*xf32>) -> tensor<*xf32>
    return
  }
  func.func private @step(%x: tensor<*xf32> {mhlo.sharding = "{devices=[2]0,1}"}) -> (tensor<*xf32> {mhlo.sharding = "{devices=[2]0,1}"}) {
    %c = "tf.Const"() <{value = dense<2.0> : tensor<f32>}> : () -> tensor<f32>
    %m = "tf.Mul"(%x, %c) : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
    %y = "tf.XlaSharding"(%m) <{_XlaSharding = "{devices=[2]0,1}"}> : (tensor<*xf32>) -> tensor<*xf32>
    return %y : tensor<*xf32>
  }
}
