// passes: preflight
// Only a host op uses the string, so it never gets to the TPU.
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
