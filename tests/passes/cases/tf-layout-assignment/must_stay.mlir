// passes: tf-layout-assignment{force-data-format=NCHW}
// A CPU has no NCHW convolution, and BiasAdd takes other ranks than 4.
func.func @main(%x: tensor<*xf32>, %w: tensor<*xf32>) -> (tensor<*xf32>) {
  %y = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 2, 2, 1], device = "/cpu:0"} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %z = "tf.BiasAdd"(%y, %w) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %z : tensor<*xf32>
}
// ----- unchanged
