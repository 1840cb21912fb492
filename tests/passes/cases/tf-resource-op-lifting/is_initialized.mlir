// passes: tf-resource-op-lifting
// The question is asked in front of the cluster; after a write the answer is true.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<i1>) {
  %out = "tf_device.cluster"() ({
    %before = "tf.VarIsInitializedOp"(%v) : (!h) -> tensor<i1>
    "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
    %after = "tf.VarIsInitializedOp"(%v) : (!h) -> tensor<i1>
    %same = "tf.Equal"(%before, %after) : (tensor<i1>, tensor<i1>) -> tensor<i1>
    tf_device.return %same : tensor<i1>
  }) : () -> tensor<i1>
  return %out : tensor<i1>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<i1> {
    %before = "tf.VarIsInitializedOp"(%v) : (!h) -> tensor<i1>
    %out:2 = "tf_device.cluster"() ({
      %after_Const = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
      %same = "tf.Equal"(%before, %after_Const) : (tensor<i1>, tensor<i1>) -> tensor<i1>
      tf_device.return %same, %x : tensor<i1>, tensor<f32>
    }) : () -> (tensor<i1>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<i1>
  }
}
