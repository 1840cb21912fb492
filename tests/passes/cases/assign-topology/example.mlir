// passes: assign-topology
// The cluster has a topology of one chip, so each replica gets one of its cores.
func.func @main(%x: tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"} : () -> ()
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    "tf.TPUReplicateMetadata"() <{device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], num_replicas = 2 : i64, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"}> {_replication_info = "step"} : () -> ()
    %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
    return
  }
}
