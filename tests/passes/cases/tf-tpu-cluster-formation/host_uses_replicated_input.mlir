// passes: tf-tpu-cluster-formation
// The host has no replica whose value it could take.
func.func @f(%x0: tensor<f32>, %x1: tensor<f32>) -> tensor<f32> {
  %x = "tf.TPUReplicatedInput"(%x0, %x1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- rejected: stray-marker
