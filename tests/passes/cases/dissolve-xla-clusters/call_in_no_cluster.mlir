// passes: dissolve-xla-clusters
// The call gets back the attribute that the runtime knows.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.PartitionedCall"(%x) {config = "", config_proto = "", executor_type = "", f = @step, _xla_compile_device_type = "GPU"} : (tensor<f32>) -> tensor<f32>
  return %a : tensor<f32>
}
func.func @step(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  return %a : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a = "tf.PartitionedCall"(%x) <{config = "", config_proto = "", executor_type = "", f = @step}> {_XlaMustCompile = true} : (tensor<f32>) -> tensor<f32>
    return %a : tensor<f32>
  }
  func.func @step(%x: tensor<f32>) -> tensor<f32> {
    %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
    return %a : tensor<f32>
  }
}
