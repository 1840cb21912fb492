// passes: tf-device-cluster-outlining
// The body becomes a function, and what it captured becomes its argument.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf_device.cluster"() ({
    %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }) {topology = ""} : () -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf_device.cluster_func"(%x) <{func = @_func}> {topology = ""} : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @_func(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %y = "tf.Neg"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
