// passes: tf-extract-outside-compilation
// A marked op takes along all that it holds.
func.func @main(%x: tensor<i32>) {
  "tf_device.cluster"() ({
    "tf.CaseRegion"(%x) ({
      "tf.MyLog"() {_xla_outside_compilation = "0"} : () -> ()
      "tf.Yield"() : () -> ()
    }) {_xla_outside_compilation = "0", is_stateless = false} : (tensor<i32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- rejected: misplaced-host-op
