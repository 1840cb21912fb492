// passes: preflight
// Two mistakes, and both are reported: the topology has two cores, and nothing can feed `p`.
func.func @main() {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 32, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"} : () -> ()
  %p = "tf.Placeholder"() {_replication_info = "step"} : () -> tensor<f32>
  "tf.OutfeedEnqueue"(%p) {_replication_info = "step"} : (tensor<f32>) -> ()
  return
}
// ----- rejected: too-few-cores
