// passes: place-host-ops
// The compiler drops an Assert with its message.
func.func @main(%x: tensor<i1>) {
  "tf_device.cluster"() ({
    %text = "tf.Const"() {value = dense<"bad"> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
    %same = "tf.Identity"(%text) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
    "tf.Assert"(%x, %same) : (tensor<i1>, tensor<!tf_type.string>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- unchanged
