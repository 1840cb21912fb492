// passes: tf-extract-outside-compilation
// `c` comes from a shard through `b`, and is joined. `d` comes from none, and is not.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    %a = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<4xf32>) -> tensor<4xf32>
    %b = "tf.Tanh"(%a) {_xla_outside_compilation = "0", _xla_map_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
    %c = "tf.Exp"(%b) {_xla_outside_compilation = "0", _xla_map_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
    %d = "tf.Sin"(%x) {_xla_outside_compilation = "0", _xla_map_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
    %y = "tf.AddV2"(%c, %d) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }) {num_cores_per_replica = 2} : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %out_parallel_execute = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %b__XlaRecvAtHost = "tf._XlaRecvAtHost"(%out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<4xf32>
        %b = "tf.Tanh"(%b__XlaRecvAtHost) : (tensor<4xf32>) -> tensor<4xf32>
        %c = "tf.Exp"(%b) : (tensor<4xf32>) -> tensor<4xf32>
        "tf._XlaSendFromHost"(%c, %out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
        %d = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        "tf._XlaSendFromHost"(%d, %out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_2_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey_7 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %b__XlaRecvAtHost_8 = "tf._XlaRecvAtHost"(%out__XlaCompileMlirPlaceholderProgramKey_7) <{device_ordinal = 1 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<4xf32>
        %b_9 = "tf.Tanh"(%b__XlaRecvAtHost_8) : (tensor<4xf32>) -> tensor<4xf32>
        %c_10 = "tf.Exp"(%b_9) : (tensor<4xf32>) -> tensor<4xf32>
        "tf._XlaSendFromHost"(%c_10, %out__XlaCompileMlirPlaceholderProgramKey_7) <{device_ordinal = 1 : i64, key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (tensor<4xf32>, tensor<3x!tf_type.string>) -> ()
        %d_11 = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %out = "tf_device.cluster"() ({
        %a = "tf.XlaSharding"(%x) <{_XlaSharding = "{devices=[2]0,1}"}> : (tensor<4xf32>) -> tensor<4xf32>
        %b_XlaSpmdFullToShardShape = "tf.XlaSpmdFullToShardShape"(%a) <{dim = -1 : i64, manual_sharding = "{devices=[2]0,1}", unspecified_dims = []}> : (tensor<4xf32>) -> tensor<2xf32>
        "tf._XlaHostComputeMlir"(%b_XlaSpmdFullToShardShape) <{host_mlir_module = "", manual_sharding = true, recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<2xf32>) -> ()
        %c__XlaHostComputeMlir = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", manual_sharding = true, recv_key = "host_compute_channel_1_retvals", send_key = "host_compute_channel_1_args"}> : () -> tensor<2xf32>
        %c_XlaSpmdShardToFullShape = "tf.XlaSpmdShardToFullShape"(%c__XlaHostComputeMlir) <{dim = -1 : i64, full_shape = #tf_type.shape<4>, manual_sharding = "{devices=[2]0,1}", unspecified_dims = []}> : (tensor<2xf32>) -> tensor<4xf32>
        %d__XlaHostComputeMlir = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", recv_key = "host_compute_channel_2_retvals", send_key = "host_compute_channel_2_args"}> : () -> tensor<4xf32>
        %y = "tf.AddV2"(%c_XlaSpmdShardToFullShape, %d__XlaHostComputeMlir) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        tf_device.return %y : tensor<4xf32>
      }) {num_cores_per_replica = 2 : i64} : () -> tensor<4xf32>
      tf_device.return %out : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %out_parallel_execute : tensor<4xf32>
  }
}
