// passes: tf-resource-device-inference
// One argument cannot be on two devices.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var {tf.device = "/gpu:0"}, %v2: !var {tf.device = "/gpu:1"}) {
  "tf.StatefulPartitionedCall"(%v) {config = "", config_proto = "", executor_type = "", f = @use} : (!var) -> ()
  "tf.StatefulPartitionedCall"(%v2) {config = "", config_proto = "", executor_type = "", f = @use} : (!var) -> ()
  return
}
func.func @use(%v: !var) {
  %v2 = "tf.Identity"(%v) : (!var) -> !var
  return
}
// ----- rejected: device-conflict
