// passes: tf-resource-op-lifting
// A cluster cannot run a function that calls itself.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%v) {config = "", config_proto = "", executor_type = "", f = @ping} : (!h) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
func.func private @ping(%h: !h) {
  "tf.StatefulPartitionedCall"(%h) {config = "", config_proto = "", executor_type = "", f = @pong} : (!h) -> ()
  return
}
func.func private @pong(%h: !h) {
  "tf.StatefulPartitionedCall"(%h) {config = "", config_proto = "", executor_type = "", f = @ping} : (!h) -> ()
  return
}
// ----- rejected: recursive-call
