// passes: tf-tpu-reorder-replicate-partitioned-inputs
// Only one replica is partitioned.
func.func @main(%a0: tensor<2xf32>, %a1: tensor<2xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tf.TPUPartitionedInputV2"(%a0, %a1) {_XlaSharding = "{devices=[2]0,1}", partition_dims = [2]} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %x = "tf.TPUReplicatedInput"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %x : tensor<4xf32>
}
// ----- rejected: sharding-mismatch
