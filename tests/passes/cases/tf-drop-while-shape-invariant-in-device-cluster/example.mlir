// passes: tf-drop-while-shape-invariant-in-device-cluster
// The compiler may now give the variable the shape that it starts with.
func.func @main(%x: tensor<4xf32>, %go: tensor<i1>) -> tensor<?xf32> {
  %y = "tf_device.cluster"() ({
    %last = "tf.WhileRegion"(%x) ({
    ^bb0(%a: tensor<?xf32>):
      "tf.Yield"(%go) : (tensor<i1>) -> ()
    }, {
    ^bb0(%a: tensor<?xf32>):
      %next = "tf.Neg"(%a) : (tensor<?xf32>) -> tensor<?xf32>
      "tf.Yield"(%next) : (tensor<?xf32>) -> ()
    }) {is_stateless = true, shape_invariant} : (tensor<4xf32>) -> tensor<?xf32>
    tf_device.return %last : tensor<?xf32>
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>, %go: tensor<i1>) -> tensor<?xf32> {
  %y = "tf_device.cluster"() ({
    %last = "tf.WhileRegion"(%x) ({
    ^bb0(%a: tensor<?xf32>):
      "tf.Yield"(%go) : (tensor<i1>) -> ()
    }, {
    ^bb0(%a: tensor<?xf32>):
      %next = "tf.Neg"(%a) : (tensor<?xf32>) -> tensor<?xf32>
      "tf.Yield"(%next) : (tensor<?xf32>) -> ()
    }) {is_stateless = true} : (tensor<4xf32>) -> tensor<?xf32>
    tf_device.return %last : tensor<?xf32>
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
