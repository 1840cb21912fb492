// passes: partition-by-device
// A graph with a TPU cluster keeps its host ops as they are.
func.func @main(%x: tensor<f32>) {
  %a = "tf.Neg"(%x) {device = "/device:CPU:0"} : (tensor<f32>) -> tensor<f32>
  "tf_device.cluster"() ({
    "tf.Custom"(%a) : (tensor<f32>) -> ()
    tf_device.return
  }) {_replication_info = "step"} : () -> ()
  return
}
// ----- unchanged
