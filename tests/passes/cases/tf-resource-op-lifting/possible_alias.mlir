// passes: tf-resource-op-lifting
// A handle of unknown source may be the written variable, so both stay in order.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %any = "test.Find"() : () -> !h
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
    %r = "tf.ReadVariableOp"(%any) : (!h) -> tensor<f32>
    tf_device.return %r : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- unchanged
