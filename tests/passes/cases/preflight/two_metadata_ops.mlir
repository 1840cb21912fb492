// passes: preflight
// Two metadata ops share a tag.
func.func @main() {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
  return
}
// ----- rejected: duplicate-metadata
