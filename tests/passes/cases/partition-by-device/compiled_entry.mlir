// passes: partition-by-device
// An entry function that asks to be compiled is one cluster.
func.func @main(%x: tensor<f32>) -> tensor<f32> attributes {_xla_compile_device_type = "GPU"} {
  %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  return %a : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> attributes {_xla_compile_device_type = "GPU"} {
    %main_cluster = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
      tf_device.return %a : tensor<f32>
    }) {_cluster_outlined_function_name = "main_cluster_func", _xla_compile_device_type = "GPU"} : () -> tensor<f32>
    return %main_cluster : tensor<f32>
  }
}
