// passes: refine-types
// The caller's shape reaches the callee, and comes back.
func.func @main(%x: tensor<8x4xf32>) -> tensor<*xf32> {
  %y = "tf.PartitionedCall"(%x) {f = @copy} : (tensor<8x4xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
func.func private @copy(%a: tensor<*xf32>) -> tensor<*xf32> {
  %b = "tf.Identity"(%a) : (tensor<*xf32>) -> tensor<*xf32>
  return %b : tensor<*xf32>
}
// ----- expected
func.func @main(%x: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %y = "tf.PartitionedCall"(%x) {f = @copy} : (tensor<8x4xf32>) -> tensor<8x4xf32>
  return %y : tensor<8x4xf32>
}
func.func private @copy(%a: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %b = "tf.Identity"(%a) : (tensor<8x4xf32>) -> tensor<8x4xf32>
  return %b : tensor<8x4xf32>
}
