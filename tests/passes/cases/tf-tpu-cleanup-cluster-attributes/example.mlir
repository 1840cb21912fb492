// passes: tf-tpu-cleanup-cluster-attributes
// Only a replicated core means anything as a device in a cluster.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %step = "tf_device.cluster"() ({
    %a = "tf.Neg"(%x) {_replication_info = "step", _class = ["loc:@w"], device = "/device:TPU:0"} : (tensor<f32>) -> tensor<f32>
    %b = "tf.Exp"(%a) {device = "/device:TPU_REPLICATED_CORE:1"} : (tensor<f32>) -> tensor<f32>
    tf_device.return %b : tensor<f32>
  }) {_replication_info = "step"} : () -> tensor<f32>
  return %step : tensor<f32>
}
// ----- expected
module {
  func.func @f(%x: tensor<f32>) -> tensor<f32> {
    %step = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      %b = "tf.Exp"(%a) {device = "/device:TPU_REPLICATED_CORE:1"} : (tensor<f32>) -> tensor<f32>
      tf_device.return %b : tensor<f32>
    }) {_replication_info = "step"} : () -> tensor<f32>
    return %step : tensor<f32>
  }
}
