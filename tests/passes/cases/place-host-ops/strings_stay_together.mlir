// passes: place-host-ops
// The host gets its own constant, and the Assert follows its message.
func.func @main(%x: tensor<i1>) {
  "tf_device.cluster"() ({
    %prefix = "tf.Const"() {value = dense<"x="> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
    %text = "tf.Add"(%prefix, %prefix) {_xla_outside_compilation = "0"} : (tensor<!tf_type.string>, tensor<!tf_type.string>) -> tensor<!tf_type.string>
    "tf.Assert"(%x, %text) : (tensor<i1>, tensor<!tf_type.string>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<i1>) {
    %prefix = "tf.Const"() <{value = dense<"x="> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
    "tf_device.cluster"() ({
      %text = "tf.Add"(%prefix, %prefix) {_xla_outside_compilation = "0"} : (tensor<!tf_type.string>, tensor<!tf_type.string>) -> tensor<!tf_type.string>
      "tf.Assert"(%x, %text) {_xla_outside_compilation = "auto"} : (tensor<i1>, tensor<!tf_type.string>) -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
