// passes: preflight
// Soft placement moves the op to the host.
func.func @main(%s: tensor<!tf_type.string>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1, allow_soft_placement = true} : () -> ()
  "tf.PrintV2"(%s) {_replication_info = "step"} : (tensor<!tf_type.string>) -> ()
  return
}
// ----- unchanged
