// passes: place-host-ops
// A string constant that the cluster returns goes around it.
func.func @main() -> tensor<!tf_type.string> {
  %out = "tf_device.cluster"() ({
    %text = "tf.Const"() {value = dense<"done"> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
    tf_device.return %text : tensor<!tf_type.string>
  }) : () -> tensor<!tf_type.string>
  return %out : tensor<!tf_type.string>
}
// ----- expected
module {
  func.func @main() -> tensor<!tf_type.string> {
    %text = "tf.Const"() <{value = dense<"done"> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
    "tf_device.cluster"() ({
      tf_device.return
    }) : () -> ()
    return %text : tensor<!tf_type.string>
  }
}
