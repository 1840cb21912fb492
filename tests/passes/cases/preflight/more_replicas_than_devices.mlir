// passes: preflight
// With no topology, the devices say how many cores there are.
module attributes {tf.devices = ["/task:0/device:CPU:0", "/task:0/device:TPU:0"]} {
  func.func @main(%x: tensor<f32>) {
    "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
    %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
    return
  }
}
// ----- rejected: too-few-cores
