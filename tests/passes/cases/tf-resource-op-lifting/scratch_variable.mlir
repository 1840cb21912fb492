// passes: tf-resource-op-lifting
// An anonymous variable that never leaves the cluster becomes plain values.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    %t = "tf.VarHandleOp"() {container = "", shared_name = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"} : () -> !h
    "tf.AssignVariableOp"(%t, %x) : (!h, tensor<f32>) -> ()
    %r = "tf.ReadVariableOp"(%t) : (!h) -> tensor<f32>
    tf_device.return %r : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %out = "tf_device.cluster"() ({
      tf_device.return %x : tensor<f32>
    }) : () -> tensor<f32>
    return %out : tensor<f32>
  }
}
