// passes: tf-tpu-partitioned-op-conversion
// A vector has no dimension 1.
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<4xf32> {
  %x = "tf.TPUPartitionedInput"(%a, %b) {partition_dim = 1} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return %x : tensor<4xf32>
}
// ----- rejected: invalid-sharding
