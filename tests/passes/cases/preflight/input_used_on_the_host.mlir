// passes: preflight
// The user of a replicated input has no tag.
func.func @main(%x: tensor<f32>) {
  %r = "tf.TPUReplicatedInput"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = "tf.Neg"(%r) : (tensor<f32>) -> tensor<f32>
  return
}
// ----- rejected: stray-marker
