// passes: formation,partition-by-device
// XLA places the ops of the function that it compiles.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.PartitionedCall"(%x) {config = "", config_proto = "", executor_type = "", f = @step, _XlaMustCompile = true, device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
  return %a : tensor<f32>
}
func.func @step(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  return %a : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a_cluster = "tf_device.cluster"() ({
      %a = "tf.PartitionedCall"(%x) <{config = "", config_proto = "", executor_type = "", f = @step}> {_xla_compile_device_type = "GPU", device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
      tf_device.return %a : tensor<f32>
    }) {_cluster_outlined_function_name = "step", _xla_compile_device_type = "GPU", allow_soft_placement = true, device = "/gpu:0"} : () -> tensor<f32>
    return %a_cluster : tensor<f32>
  }
  func.func @step(%x: tensor<f32>) -> tensor<f32> {
    %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
    return %a : tensor<f32>
  }
}
