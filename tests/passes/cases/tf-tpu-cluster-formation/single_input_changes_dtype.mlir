// passes: tf-tpu-cluster-formation
// The input of an only replica stands for its value, so it cannot have another dtype.
func.func @main(%x: tensor<i32>) -> tensor<f32> {
  %in = "tf.TPUReplicatedInput"(%x) : (tensor<i32>) -> tensor<f32>
  %y = "tf.Neg"(%in) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- rejected: type-mismatch
