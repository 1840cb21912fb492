// passes: tf-drop-while-shape-invariant-in-device-cluster
// A loop on the host may change the shape.
func.func @main(%x: tensor<4xf32>, %go: tensor<i1>) -> tensor<?xf32> {
  %y = "tf_device.launch"() ({
    %last = "tf.WhileRegion"(%x) ({
    ^bb0(%a: tensor<?xf32>):
      "tf.Yield"(%go) : (tensor<i1>) -> ()
    }, {
    ^bb0(%a: tensor<?xf32>):
      %next = "tf.Neg"(%a) : (tensor<?xf32>) -> tensor<?xf32>
      "tf.Yield"(%next) : (tensor<?xf32>) -> ()
    }) {is_stateless = true, shape_invariant} : (tensor<4xf32>) -> tensor<?xf32>
    tf_device.return %last : tensor<?xf32>
  }) {device = "/device:CPU:0"} : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- unchanged
