// passes: refine-types
// The body gives back another list, which may hold anything.
func.func @main(%n: tensor<i32>, %x: tensor<2xf32>, %shape: tensor<1xi32>, %other: tensor<!tf_type.variant>) -> tensor<?x2xf32> {
  %out = "tf_device.cluster"() ({
    %empty = "tf.TensorListReserve"(%shape, %n) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<2xf32>>>
    %full = "tf.WhileRegion"(%empty) ({
    ^bb0(%seen: tensor<!tf_type.variant>):
      %more = "test.More"() : () -> tensor<i1>
      "tf.Yield"(%more) : (tensor<i1>) -> ()
    }, {
    ^bb0(%list: tensor<!tf_type.variant>):
      %next = "tf.TensorListPushBack"(%other, %x) : (tensor<!tf_type.variant>, tensor<2xf32>) -> tensor<!tf_type.variant>
      "tf.Yield"(%next) : (tensor<!tf_type.variant>) -> ()
    }) {is_stateless = false} : (tensor<!tf_type.variant<tensor<2xf32>>>) -> tensor<!tf_type.variant>
    %y = "tf.TensorListStack"(%full, %shape) : (tensor<!tf_type.variant>, tensor<1xi32>) -> tensor<?x2xf32>
    tf_device.return %y : tensor<?x2xf32>
  }) : () -> tensor<?x2xf32>
  return %out : tensor<?x2xf32>
}
// ----- unchanged
