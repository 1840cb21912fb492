// passes: check-clusters
// Branches may differ in size.
func.func @main(%x: tensor<4xf32>, %z: tensor<2xf32>, %p: tensor<i1>) -> tensor<?xf32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.IfRegion"(%p) ({
      "tf.Yield"(%x) : (tensor<4xf32>) -> ()
    }, {
      "tf.Yield"(%z) : (tensor<2xf32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<?xf32>
    tf_device.return %y : tensor<?xf32>
  }) : () -> tensor<?xf32>
  return %out : tensor<?xf32>
}
// ----- unchanged
