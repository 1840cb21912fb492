// passes: tf-extract-outside-compilation
// The read must see the host's write, so it runs there too.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) {_xla_outside_compilation = "0"} : (!var, tensor<f32>) -> ()
    %new = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    %y = "tf.Neg"(%new) : (tensor<f32>) -> tensor<f32>
    tf_device.return %y : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> {
    %out_parallel_execute = "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %out__XlaCompileMlirPlaceholderProgramKey = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
        %new = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
        "tf._XlaSendFromHost"(%new, %out__XlaCompileMlirPlaceholderProgramKey) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<f32>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      %out = "tf_device.cluster"() ({
        %new__XlaHostComputeMlir = "tf._XlaHostComputeMlir"() <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : () -> tensor<f32>
        %y = "tf.Neg"(%new__XlaHostComputeMlir) : (tensor<f32>) -> tensor<f32>
        tf_device.return %y : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %out : tensor<f32>
    }) : () -> tensor<f32>
    return %out_parallel_execute : tensor<f32>
  }
}
