// passes: tf-extract-outside-compilation
// No cluster is formed yet, so the callee's op must keep asking for the host.
func.func @main(%s: tensor<!tf_type.string>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %same = "tf.Identity"(%s) {_replication_info = "step"} : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
  "tf.StatefulPartitionedCall"(%same) {_replication_info = "step", f = @log} : (tensor<!tf_type.string>) -> ()
  return
}
func.func private @log(%text: tensor<!tf_type.string>) {
  "tf.PrintV2"(%text) {_xla_outside_compilation = "0"} : (tensor<!tf_type.string>) -> ()
  return
}
// ----- unchanged
