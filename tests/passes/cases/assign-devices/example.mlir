// passes: assign-devices
// The topology has one host with two cores.
func.func @main() {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"} : () -> ()
  return
}
// ----- expected
module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0", "/job:localhost/replica:0/task:0/device:TPU:0", "/job:localhost/replica:0/task:0/device:TPU:1"]} {
  func.func @main() {
    "tf.TPUReplicateMetadata"() <{num_replicas = 2 : i64, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"}> {_replication_info = "step"} : () -> ()
    return
  }
}
