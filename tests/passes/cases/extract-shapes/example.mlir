// passes: extract-shapes
// The batch size is worked out on the host. The division stays on the device.
func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>) {
  %means:2 = tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
    %step = "tf_device.cluster"() ({
      %input = "tf.Identity"(%x) : (tensor<?xf32>) -> tensor<?xf32>
      %shape = "tf.Shape"(%input) : (tensor<?xf32>) -> tensor<1xi32>
      %size = "tf.Cast"(%shape) : (tensor<1xi32>) -> tensor<1xf32>
      %mean = "tf.RealDiv"(%input, %size) : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
      tf_device.return %mean : tensor<?xf32>
    }) : () -> tensor<?xf32>
    tf_device.return %step : tensor<?xf32>
  }
  return
}
// ----- expected
module {
  func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>) {
    %means:2 = tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
      %shape = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
      %size = "tf.Cast"(%shape) : (tensor<1xi32>) -> tensor<1xf32>
      %step = "tf_device.cluster"() ({
        %input = "tf.Identity"(%x) : (tensor<?xf32>) -> tensor<?xf32>
        %mean = "tf.RealDiv"(%input, %size) : (tensor<?xf32>, tensor<1xf32>) -> tensor<?xf32>
        tf_device.return %mean : tensor<?xf32>
      }) : () -> tensor<?xf32>
      tf_device.return %step : tensor<?xf32>
    }
    return
  }
}
