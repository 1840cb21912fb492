// passes: tf-tpu-reorder-replicate-partitioned-inputs
// Two replicas of two cores. Each core gets a replicated input.
func.func @main(%a0: tensor<2xf32>, %a1: tensor<2xf32>, %b0: tensor<2xf32>, %b1: tensor<2xf32>) -> tensor<4xf32> {
  %a = "tf.TPUPartitionedInputV2"(%a0, %a1) {_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %b = "tf.TPUPartitionedInputV2"(%b0, %b1) {_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %x = "tf.TPUReplicatedInput"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %x : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%a0: tensor<2xf32>, %a1: tensor<2xf32>, %b0: tensor<2xf32>, %b1: tensor<2xf32>) -> tensor<4xf32> {
    %x_TPUReplicatedInput = "tf.TPUReplicatedInput"(%a0, %b0) <{is_packed = false}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %x_TPUReplicatedInput_5 = "tf.TPUReplicatedInput"(%a1, %b1) <{is_packed = false}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    %x = "tf.TPUPartitionedInputV2"(%x_TPUReplicatedInput, %x_TPUReplicatedInput_5) <{_XlaSharding = "{devices=[2]0,1}", is_packed = false, partition_dims = [2]}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
    return %x : tensor<4xf32>
  }
}
