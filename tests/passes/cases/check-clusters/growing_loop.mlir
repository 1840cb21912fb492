// passes: check-clusters
// Each iteration appends to the loop's variable.
func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<?xf32> {
  %out = "tf_device.cluster"() ({
    %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %y = "tf.WhileRegion"(%x) ({
    ^bb0(%a: tensor<?xf32>):
      "tf.Yield"(%p) : (tensor<i1>) -> ()
    }, {
    ^bb0(%b: tensor<?xf32>):
      %longer = "tf.ConcatV2"(%b, %x, %axis) : (tensor<?xf32>, tensor<4xf32>, tensor<i32>) -> tensor<?xf32>
      "tf.Yield"(%longer) : (tensor<?xf32>) -> ()
    }) {is_stateless = true, shape_invariant} : (tensor<4xf32>) -> tensor<?xf32>
    tf_device.return %y : tensor<?xf32>
  }) : () -> tensor<?xf32>
  return %out : tensor<?xf32>
}
// ----- rejected: loop-shape-changes
