// passes: check-clusters
// A slice may start anywhere.
func.func @main(%x: tensor<4xf32>, %n: tensor<1xi32>) -> tensor<2xf32> {
  %out = "tf_device.cluster"() ({
    %two = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
    %y = "tf.Slice"(%x, %n, %two) : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xf32>
    tf_device.return %y : tensor<2xf32>
  }) : () -> tensor<2xf32>
  return %out : tensor<2xf32>
}
// ----- unchanged
