// passes: tf-resource-op-lifting
// The result cannot be traced to a handle that the call was given.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    %other = "tf.StatefulPartitionedCall"(%v) {config = "", config_proto = "", executor_type = "", f = @swap} : (!h) -> !h
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
func.func private @swap(%h: !h) -> (!h) {
  %g = "tf.VarHandleOp"() {container = "", shared_name = "n"} : () -> !h
  return %g : !h
}
// ----- rejected: untraceable-handle
