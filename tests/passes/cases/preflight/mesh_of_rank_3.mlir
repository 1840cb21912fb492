// passes: preflight
// A topology from before meshes had a z axis.
func.func @main(%x: tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1, topology = "\0A\03\01\01\02\10\01\18\02\22\06\00\00\00\00\00\01"} : () -> ()
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- rejected: invalid-topology
