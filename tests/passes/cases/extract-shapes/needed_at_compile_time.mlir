// passes: extract-shapes
// Reshape, Fill and Tile need the shapes, directly or after arithmetic. The last is no input's.
func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>, %one: tensor<f32>) {
  tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
    "tf_device.cluster"() ({
      %a = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
      %reshaped = "tf.Reshape"(%x, %a) : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
      %b = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
      %twice = "tf.AddV2"(%b, %b) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      %filled = "tf.Fill"(%twice, %one) : (tensor<1xi32>, tensor<f32>) -> tensor<?xf32>
      %c = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
      %tiled = "tf.Tile"(%x, %c) : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
      %d = "tf.Shape"(%tiled) : (tensor<?xf32>) -> tensor<1xi32>
      tf_device.return
    }) : () -> ()
    tf_device.return
  }
  return
}
// ----- unchanged
