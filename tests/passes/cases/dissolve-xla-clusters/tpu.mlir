// passes: dissolve-xla-clusters
// A TPU cluster stays.
func.func @main(%x: tensor<f32>) {
  %a = "tf.Neg"(%x) {device = "/device:CPU:0"} : (tensor<f32>) -> tensor<f32>
  "tf_device.cluster"() ({
    "tf.Custom"(%a) : (tensor<f32>) -> ()
    tf_device.return
  }) {_replication_info = "step"} : () -> ()
  return
}
// ----- unchanged
