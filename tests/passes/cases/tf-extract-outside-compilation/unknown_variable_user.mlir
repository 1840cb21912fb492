// passes: tf-extract-outside-compilation
// An unknown op may not move, and would race with the host.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) {
  "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) {_xla_outside_compilation = "0"} : (!var, tensor<f32>) -> ()
    "tf.MyOwnOp"(%v) : (!var) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- rejected: variable-on-both-sides
