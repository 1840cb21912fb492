// passes: tf-resource-op-lifting
// In front of the cluster the read is on the host already, and loses its marks.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    %r = "tf.ReadVariableOp"(%v) {_xla_outside_compilation = "0", device = "/device:TPU_REPLICATED_CORE:0"} : (!h) -> tensor<f32>
    tf_device.return %r : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %r = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %out = "tf_device.cluster"() ({
      tf_device.return %r : tensor<f32>
    }) : () -> tensor<f32>
    return %out : tensor<f32>
  }
}
