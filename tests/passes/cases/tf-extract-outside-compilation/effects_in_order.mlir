// passes: tf-extract-outside-compilation
// No data passes, yet the print stays between the two outfeeds.
func.func @main(%x: tensor<f32>, %text: tensor<!tf_type.string>) {
  "tf_device.cluster"() ({
    "tf.OutfeedEnqueue"(%x) : (tensor<f32>) -> ()
    "tf.PrintV2"(%text) {_xla_outside_compilation = "0"} : (tensor<!tf_type.string>) -> ()
    "tf.OutfeedEnqueue"(%x) : (tensor<f32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %text: tensor<!tf_type.string>) {
    "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %2 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %3 = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
        %4 = "tf._XlaRecvAtHost"(%2) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<i1>
        "tf.PrintV2"(%text) : (tensor<!tf_type.string>) -> ()
        "tf._XlaSendFromHost"(%3, %2) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_retvals"}> {_xla_has_host_transfer = true} : (tensor<i1>, tensor<3x!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      "tf_device.cluster"() ({
        "tf.OutfeedEnqueue"(%x) : (tensor<f32>) -> ()
        %5 = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
        %6 = "tf._XlaHostComputeMlir"(%5) <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<i1>) -> tensor<i1>
        "tf.OutfeedEnqueue"(%x) : (tensor<f32>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
