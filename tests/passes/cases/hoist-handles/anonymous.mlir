// passes: hoist-handles
// An anonymous variable is new on each run of the cluster.
!var = tensor<!tf_type.resource>
func.func @main() {
  "tf_device.cluster"() ({
    %v = "tf.VarHandleOp"() {shared_name = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"} : () -> !var
    "tf.MyOwnOp"(%v) : (!var) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- unchanged
