// passes: tf-tpu-partitioned-op-conversion
// Nothing tells the rank.
func.func @main(%a: tensor<*xf32>, %b: tensor<*xf32>) -> tensor<*xf32> {
  %x = "tf.TPUPartitionedInput"(%a, %b) {partition_dim = 1} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %x : tensor<*xf32>
}
// ----- rejected: unknown-rank
