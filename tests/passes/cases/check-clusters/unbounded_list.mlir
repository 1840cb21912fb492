// passes: check-clusters
// The list has no bound.
func.func @main(%x: tensor<4xf32>) -> tensor<?x4xf32> {
  %out = "tf_device.cluster"() ({
    %shape = "tf.Const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
    %size = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
    %list = "tf.EmptyTensorList"(%shape, %size) : (tensor<1xi32>, tensor<i32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
    %more = "tf.TensorListPushBack"(%list, %x) : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<4xf32>) -> tensor<!tf_type.variant<tensor<4xf32>>>
    %y = "tf.TensorListStack"(%more, %shape) : (tensor<!tf_type.variant<tensor<4xf32>>>, tensor<1xi32>) -> tensor<?x4xf32>
    tf_device.return %y : tensor<?x4xf32>
  }) : () -> tensor<?x4xf32>
  return %out : tensor<?x4xf32>
}
// ----- rejected: list-unbounded
