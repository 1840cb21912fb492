// passes: tf-resource-op-lifting
// The call passes two handles to a function that takes one.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%v, %w) {config = "", config_proto = "", executor_type = "", f = @skip} : (!h, !h) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
func.func private @skip(%h: !h) {
  return
}
// ----- rejected: type-mismatch
