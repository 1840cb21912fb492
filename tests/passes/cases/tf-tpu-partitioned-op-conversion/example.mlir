// passes: tf-tpu-partitioned-op-conversion
// Two shards along the rows.
func.func @main(%a: tensor<4x3xf32>, %b: tensor<4x3xf32>) -> tensor<8x3xf32> {
  %x = "tf.TPUPartitionedInput"(%a, %b) {partition_dim = 0} : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<8x3xf32>
  return %x : tensor<8x3xf32>
}
// ----- expected
module {
  func.func @main(%a: tensor<4x3xf32>, %b: tensor<4x3xf32>) -> tensor<8x3xf32> {
    %x = "tf.TPUPartitionedInputV2"(%a, %b) <{is_packed = false, partition_dims = [2, 1]}> : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<8x3xf32>
    return %x : tensor<8x3xf32>
  }
}
