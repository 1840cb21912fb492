// passes: tf-extract-outside-compilation
// The shards follow the sharding, and the TPU joins them before it returns them.
func.func @main(%x: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %out = "tf_device.cluster"() ({
    %a = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[1,2]0,1}"} : (tensor<3x4xf32>) -> tensor<3x4xf32>
    %b = "tf.Tanh"(%a) {_xla_outside_compilation = "0", _xla_map_outside_compilation = "0"} : (tensor<3x4xf32>) -> tensor<3x4xf32>
    tf_device.return %b : tensor<3x4xf32>
  }) {num_cores_per_replica = 2} : () -> tensor<3x4xf32>
  return %out : tensor<3x4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<3x4xf32>) -> tensor<3x4xf32> {
    %out_parallel_execute = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %b__XlaRecvAtHost = "tf._XlaRecvAtHost"(%out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<3x4xf32>
        %b = "tf.Tanh"(%b__XlaRecvAtHost) : (tensor<3x4xf32>) -> tensor<3x4xf32>
        "tf._XlaSendFromHost"(%b, %out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<3x4xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey_5 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %b__XlaRecvAtHost_6 = "tf._XlaRecvAtHost"(%out__XlaCompileMlirPlaceholderProgramKey_5) <{device_ordinal = 1 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<3x4xf32>
        %b_7 = "tf.Tanh"(%b__XlaRecvAtHost_6) : (tensor<3x4xf32>) -> tensor<3x4xf32>
        "tf._XlaSendFromHost"(%b_7, %out__XlaCompileMlirPlaceholderProgramKey_5) <{device_ordinal = 1 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<3x4xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %out = "tf_device.cluster"() ({
        %a = "tf.XlaSharding"(%x) <{_XlaSharding = "{devices=[1,2]0,1}"}> : (tensor<3x4xf32>) -> tensor<3x4xf32>
        %b_XlaSpmdFullToShardShape = "tf.XlaSpmdFullToShardShape"(%a) <{dim = -1 : i64, manual_sharding = "{devices=[1,2]0,1}", unspecified_dims = []}> : (tensor<3x4xf32>) -> tensor<3x2xf32>
        %b__XlaHostComputeMlir = "tf._XlaHostComputeMlir"(%b_XlaSpmdFullToShardShape) <{host_mlir_module = "", manual_sharding = true, recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<3x2xf32>) -> tensor<3x2xf32>
        %b_XlaSpmdShardToFullShape = "tf.XlaSpmdShardToFullShape"(%b__XlaHostComputeMlir) <{dim = -1 : i64, full_shape = #tf_type.shape<3x4>, manual_sharding = "{devices=[1,2]0,1}", unspecified_dims = []}> : (tensor<3x2xf32>) -> tensor<3x4xf32>
        tf_device.return %b_XlaSpmdShardToFullShape : tensor<3x4xf32>
      }) {num_cores_per_replica = 2 : i64} : () -> tensor<3x4xf32>
      tf_device.return %out : tensor<3x4xf32>
    }) : () -> tensor<3x4xf32>
    return %out_parallel_execute : tensor<3x4xf32>
  }
}
