// passes: preflight
// Devices with no TPU among them say nothing of the target.
module attributes {tf.devices = ["/task:0/device:CPU:0"]} {
  func.func @main(%x: tensor<f32>) {
    "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
    %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
    return
  }
}
// ----- unchanged
