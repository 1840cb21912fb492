// passes: tf-resource-op-lifting
// Reads need no order, whichever variables they see.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %any = "test.Find"() : () -> !h
  %out = "tf_device.cluster"() ({
    %q = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %r = "tf.ReadVariableOp"(%any) : (!h) -> tensor<f32>
    tf_device.return %r : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %any = "test.Find"() : () -> !h
    %q = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %r = "tf.ReadVariableOp"(%any) : (!h) -> tensor<f32>
    %out = "tf_device.cluster"() ({
      tf_device.return %r : tensor<f32>
    }) : () -> tensor<f32>
    return %out : tensor<f32>
  }
}
