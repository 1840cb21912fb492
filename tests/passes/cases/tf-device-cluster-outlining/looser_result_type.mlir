// passes: tf-device-cluster-outlining
// The function returns the type that the cluster had.
func.func @main(%x: tensor<4xf32>) -> tensor<*xf32> {
  %0 = "tf_device.cluster"() ({
    tf_device.return %x : tensor<4xf32>
  }) : () -> tensor<*xf32>
  return %0 : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<*xf32> {
    %0 = "tf_device.cluster_func"(%x) <{func = @_func}> : (tensor<4xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
  func.func private @_func(%arg0: tensor<4xf32>) -> tensor<*xf32> {
    %_0_Cast = "tf.Cast"(%arg0) <{Truncate = false}> : (tensor<4xf32>) -> tensor<*xf32>
    return %_0_Cast : tensor<*xf32>
  }
}
