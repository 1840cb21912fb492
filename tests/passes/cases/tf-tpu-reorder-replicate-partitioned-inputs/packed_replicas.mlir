// passes: tf-tpu-reorder-replicate-partitioned-inputs
// All replicas take the same shards, and still do.
func.func @main(%a0: tensor<2xf32>, %a1: tensor<2xf32>) -> tensor<4xf32> {
  %a = "tf.TPUPartitionedInputV2"(%a0, %a1) {_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %x = "tf.TPUReplicatedInput"(%a) {is_packed = true} : (tensor<4xf32>) -> tensor<4xf32>
  return %x : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%a0: tensor<2xf32>, %a1: tensor<2xf32>) -> tensor<4xf32> {
    %x_TPUReplicatedInput = "tf.TPUReplicatedInput"(%a0) <{is_packed = true}> : (tensor<2xf32>) -> tensor<2xf32>
    %x_TPUReplicatedInput_3 = "tf.TPUReplicatedInput"(%a1) <{is_packed = true}> : (tensor<2xf32>) -> tensor<2xf32>
    %x = "tf.TPUPartitionedInputV2"(%x_TPUReplicatedInput, %x_TPUReplicatedInput_3) <{_XlaSharding = "{devices=[2]0,1}", is_packed = false, partition_dims = [2]}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
    return %x : tensor<4xf32>
  }
}
