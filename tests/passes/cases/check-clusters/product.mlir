// passes: check-clusters
// The inner sizes differ.
func.func @main(%x: tensor<2x8xf32>, %w: tensor<5x4xf32>) -> tensor<*xf32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.MatMul"(%x, %w) : (tensor<2x8xf32>, tensor<5x4xf32>) -> tensor<*xf32>
    tf_device.return %y : tensor<*xf32>
  }) : () -> tensor<*xf32>
  return %out : tensor<*xf32>
}
// ----- rejected: shape-mismatch
