// passes: tf-tpu-cleanup-cluster-attributes
// A launch keeps its device, and ops outside a cluster keep everything.
func.func @f(%x: tensor<f32>) {
  %a = "tf.Neg"(%x) {_class = ["loc:@w"], device = "/device:CPU:0"} : (tensor<f32>) -> tensor<f32>
  "tf_device.cluster"() ({
    "tf_device.launch"() ({
      tf_device.return
    }) {device = "/device:CPU:0"} : () -> ()
    tf_device.return
  }) {_replication_info = "step"} : () -> ()
  return
}
// ----- unchanged
