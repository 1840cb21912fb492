// passes: tf-extract-head-tail-outside-compilation,tf-extract-outside-compilation
// A launch beside the inner cluster would still be in the outer one.
func.func @f(%x: tensor<i32>) {
  "tf_device.cluster"() ({
    "tf_device.cluster"() ({
      "tf.MyLog"(%x) {_xla_outside_compilation = "0"} : (tensor<i32>) -> ()
      tf_device.return
    }) : () -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- rejected: misplaced-host-op
