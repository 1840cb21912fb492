// passes: extract-shapes
// A constant that the cluster still needs is copied, and one that it does not is moved.
func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>) {
  %r:4 = tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
    %step:2 = "tf_device.cluster"() ({
      %two = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
      %one = "tf.Const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
      %shape = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
      %double = "tf.Mul"(%shape, %two) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      %odd = "tf.AddV2"(%double, %one) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      %tiled = "tf.Tile"(%x, %two) : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
      tf_device.return %odd, %tiled : tensor<1xi32>, tensor<?xf32>
    }) : () -> (tensor<1xi32>, tensor<?xf32>)
    tf_device.return %step#0, %step#1 : tensor<1xi32>, tensor<?xf32>
  }
  return
}
// ----- expected
module {
  func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>) {
    %r:4 = tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
      %shape = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
      %two = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
      %double = "tf.Mul"(%shape, %two) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      %one = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
      %odd = "tf.AddV2"(%double, %one) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      %step = "tf_device.cluster"() ({
        %two_10 = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
        %tiled = "tf.Tile"(%x, %two_10) : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
        tf_device.return %tiled : tensor<?xf32>
      }) : () -> tensor<?xf32>
      tf_device.return %odd, %step : tensor<1xi32>, tensor<?xf32>
    }
    return
  }
}
