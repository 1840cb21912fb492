// passes: tf-extract-outside-compilation
// Each host makes the whole value, and the first one sends it.
func.func @main() -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    %a = "test.Source"() {_xla_outside_compilation = "0", _xla_map_outside_compilation = "0"} : () -> tensor<4xf32>
    %y = "tf.Neg"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }) {num_cores_per_replica = 2} : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- expected
module {
  func.func @main() -> tensor<4xf32> {
    %out_parallel_execute = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %a = "test.Source"() : () -> tensor<4xf32>
        "tf._XlaSendFromHost"(%a, %out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey_3 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %a_4 = "test.Source"() : () -> tensor<4xf32>
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %out = "tf_device.cluster"() ({
        %a__XlaHostComputeMlir = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : () -> tensor<4xf32>
        %y = "tf.Neg"(%a__XlaHostComputeMlir) : (tensor<4xf32>) -> tensor<4xf32>
        tf_device.return %y : tensor<4xf32>
      }) {num_cores_per_replica = 2 : i64} : () -> tensor<4xf32>
      tf_device.return %out : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %out_parallel_execute : tensor<4xf32>
  }
}
