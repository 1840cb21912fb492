// passes: assign-devices
// TPUs that the module lists are kept.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
func.func @main() {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01"} : () -> ()
  return
}
}
// ----- unchanged
