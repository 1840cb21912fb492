// passes: tf-extract-outside-compilation
// The host takes the same branch.
func.func @main(%x: tensor<i32>) {
  "tf_device.cluster"() ({
    %i = "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
    "tf.CaseRegion"(%i) ({
      "tf.MyLog"(%x) {_xla_outside_compilation = "0"} : (tensor<i32>) -> ()
      "tf.Yield"() : () -> ()
    }, {
      "tf.Yield"() : () -> ()
    }) {is_stateless = false} : (tensor<i32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<i32>) {
    "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %1 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
        %2 = "tf._XlaRecvAtHost"(%1) <{device_ordinal = 0 : i64, key = "host_compute_channel_0_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<i32>
        "tf.CaseRegion"(%2) <{is_stateless = false}> ({
          "tf.MyLog"(%x) : (tensor<i32>) -> ()
          "tf.Yield"() : () -> ()
        }, {
          "tf.Yield"() : () -> ()
        }) : (tensor<i32>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      "tf_device.cluster"() ({
        %i = "tf.Neg"(%x) : (tensor<i32>) -> tensor<i32>
        "tf._XlaHostComputeMlir"(%i) <{host_mlir_module = "", recv_key = "host_compute_channel_0_retvals", send_key = "host_compute_channel_0_args"}> : (tensor<i32>) -> ()
        "tf.CaseRegion"(%i) <{is_stateless = false}> ({
          "tf.Yield"() : () -> ()
        }, {
          "tf.Yield"() : () -> ()
        }) : (tensor<i32>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
