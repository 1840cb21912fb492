// passes: tf-tpu-partitioned-op-conversion
// Traced graphs have few shapes.
func.func @main(%a: tensor<*xf32>, %b: tensor<*xf32>) -> tensor<*xf32> {
  %x = "tf.TPUPartitionedInput"(%a, %b) {_XlaSharding = "{devices=[1,2]0,1}", partition_dim = 1} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %x : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%a: tensor<*xf32>, %b: tensor<*xf32>) -> tensor<*xf32> {
    %x = "tf.TPUPartitionedInputV2"(%a, %b) <{_XlaSharding = "{devices=[1,2]0,1}", is_packed = false, partition_dims = [1, 2]}> : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    return %x : tensor<*xf32>
  }
}
