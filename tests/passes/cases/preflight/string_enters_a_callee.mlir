// passes: preflight
// The string is followed through Identity and calls to the op that needs it.
func.func @main(%s: tensor<!tf_type.string>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %same = "tf.Identity"(%s) {_replication_info = "step"} : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
  "tf.StatefulPartitionedCall"(%same) {_replication_info = "step", f = @log} : (tensor<!tf_type.string>) -> ()
  return
}
func.func private @log(%text: tensor<!tf_type.string>) {
  "test.Log"(%text) : (tensor<!tf_type.string>) -> ()
  return
}
// ----- rejected: cannot-cross
