// passes: tf-canonicalize-compile-and-replicate-attributes
// An op that asks for nothing gets nothing.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) {device = "/device:TPU:0"} : (tensor<f32>) -> tensor<f32>
  return %a : tensor<f32>
}
// ----- unchanged
