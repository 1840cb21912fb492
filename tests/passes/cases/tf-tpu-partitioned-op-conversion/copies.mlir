// passes: tf-tpu-partitioned-op-conversion
// A copy on each core needs no rank.
func.func @main(%a: tensor<*xf32>, %b: tensor<*xf32>) -> tensor<*xf32> {
  %x = "tf.TPUPartitionedInput"(%a, %b) {partition_dim = -1} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %x : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%a: tensor<*xf32>, %b: tensor<*xf32>) -> tensor<*xf32> {
    %x = "tf.TPUPartitionedInputV2"(%a, %b) <{is_packed = false, partition_dims = []}> : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    return %x : tensor<*xf32>
  }
}
