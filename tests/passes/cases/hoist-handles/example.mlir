// passes: hoist-handles
// A named handle is made before the cluster.
!var = tensor<!tf_type.resource>
func.func @main() {
  "tf_device.cluster"() ({
    %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !var
    "tf.MyOwnOp"(%v) : (!var) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    %v = "tf.VarHandleOp"() <{shared_name = "v"}> : () -> tensor<!tf_type.resource>
    "tf_device.cluster"() ({
      "tf.MyOwnOp"(%v) : (tensor<!tf_type.resource>) -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
