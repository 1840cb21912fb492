// passes: tf-resource-device-inference
// The callee learns where its variable is.
!var = tensor<!tf_type.resource>
func.func @main() {
  %v = "tf.VarHandleOp"() {container = "", shared_name = "w", device = "/device:GPU:0"} : () -> !var
  "tf.StatefulPartitionedCall"(%v) {config = "", config_proto = "", executor_type = "", f = @use} : (!var) -> ()
  return
}
func.func @use(%v: !var) {
  %v2 = "tf.Identity"(%v) : (!var) -> !var
  return
}
// ----- expected
module {
  func.func @main() {
    %v = "tf.VarHandleOp"() <{container = "", shared_name = "w"}> {device = "/device:GPU:0"} : () -> tensor<!tf_type.resource>
    "tf.StatefulPartitionedCall"(%v) <{config = "", config_proto = "", executor_type = "", f = @use}> : (tensor<!tf_type.resource>) -> ()
    return
  }
  func.func @use(%v: tensor<!tf_type.resource> {tf.device = "/device:GPU:0"}) {
    %v2 = "tf.Identity"(%v) {device = "/device:GPU:0"} : (tensor<!tf_type.resource>) -> tensor<!tf_type.resource>
    return
  }
}
