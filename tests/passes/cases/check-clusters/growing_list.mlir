// passes: check-clusters
// The write is past the end of the list.
func.func @main(%x: tensor<4xf32>) -> tensor<?x4xf32> {
  %out = "tf_device.cluster"() ({
    %shape = "tf.Const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
    %size = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    %list = "tf.TensorListReserve"(%shape, %size) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
    %at = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    %more = "tf.TensorListSetItem"(%list, %at, %x) {resize_if_index_out_of_bounds = true} : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<i32>, tensor<4xf32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
    %y = "tf.TensorListStack"(%more, %shape) : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<1xi32>) -> tensor<?x4xf32>
    tf_device.return %y : tensor<?x4xf32>
  }) : () -> tensor<?x4xf32>
  return %out : tensor<?x4xf32>
}
// ----- rejected: list-grows
