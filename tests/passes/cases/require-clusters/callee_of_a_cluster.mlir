// passes: require-clusters
// The tagged op runs in the cluster that calls its function.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %step = "tf_device.cluster"() ({
    %y = "tf.PartitionedCall"(%x) {f = @g} : (tensor<f32>) -> tensor<f32>
    tf_device.return %y : tensor<f32>
  }) {_replication_info = "step"} : () -> tensor<f32>
  return %step : tensor<f32>
}
func.func private @g(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Relu"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- unchanged
