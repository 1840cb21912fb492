// passes: tf-extract-outside-compilation
// The only core's shard is the whole value, so nothing is cut or joined.
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    %a = "tf.XlaSharding"(%x) {_XlaSharding = "{replicated}"} : (tensor<4xf32>) -> tensor<4xf32>
    %b = "tf.Tanh"(%a) {_xla_outside_compilation = "0", _xla_map_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %b : tensor<4xf32>
  }) {num_cores_per_replica = 1} : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- expected
module {
  func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
    %out_parallel_execute = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %b__XlaRecvAtHost = "tf._XlaRecvAtHost"(%out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<4xf32>
        %b = "tf.Tanh"(%b__XlaRecvAtHost) : (tensor<4xf32>) -> tensor<4xf32>
        "tf._XlaSendFromHost"(%b, %out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %out = "tf_device.cluster"() ({
        %a = "tf.XlaSharding"(%x) <{_XlaSharding = "{replicated}"}> : (tensor<4xf32>) -> tensor<4xf32>
        %b__XlaHostComputeMlir = "tf._XlaHostComputeMlir"(%a) <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<4xf32>) -> tensor<4xf32>
        tf_device.return %b__XlaHostComputeMlir : tensor<4xf32>
      }) {num_cores_per_replica = 1 : i64} : () -> tensor<4xf32>
      tf_device.return %out : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %out_parallel_execute : tensor<4xf32>
  }
}
