// passes: tf-resource-op-lifting
// Nothing is forwarded past an op that has the handle. The other variable is lifted.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
    "test.Update"(%v) : (!h) -> ()
    %r = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    "tf.AssignVariableOp"(%w, %r) : (!h, tensor<f32>) -> ()
    tf_device.return %r : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %out:2 = "tf_device.cluster"() ({
      "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
      "test.Update"(%v) : (!h) -> ()
      %r = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
      tf_device.return %r, %r : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%w, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
}
