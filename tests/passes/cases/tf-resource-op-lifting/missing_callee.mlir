// passes: tf-resource-op-lifting
// The function is not in the module.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%v) {config = "", config_proto = "", executor_type = "", f = @absent} : (!h) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- rejected: missing-callee
