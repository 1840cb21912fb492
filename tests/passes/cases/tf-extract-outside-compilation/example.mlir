// passes: tf-extract-outside-compilation
// The host computes a value in the middle of the step.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    %a = "tf.Tanh"(%x) : (tensor<f32>) -> tensor<f32>
    %b = "tf.Erf"(%a) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<f32>
    %c = "tf.Neg"(%b) : (tensor<f32>) -> tensor<f32>
    tf_device.return %c : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %out_parallel_execute = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %b__XlaRecvAtHost = "tf._XlaRecvAtHost"(%out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<f32>
        %b = "tf.Erf"(%b__XlaRecvAtHost) : (tensor<f32>) -> tensor<f32>
        "tf._XlaSendFromHost"(%b, %out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<f32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %out = "tf_device.cluster"() ({
        %a = "tf.Tanh"(%x) : (tensor<f32>) -> tensor<f32>
        %b__XlaHostComputeMlir = "tf._XlaHostComputeMlir"(%a) <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<f32>) -> tensor<f32>
        %c = "tf.Neg"(%b__XlaHostComputeMlir) : (tensor<f32>) -> tensor<f32>
        tf_device.return %c : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %out : tensor<f32>
    }) : () -> tensor<f32>
    return %out_parallel_execute : tensor<f32>
  }
}
