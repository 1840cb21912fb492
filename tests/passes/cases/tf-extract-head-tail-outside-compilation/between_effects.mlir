// passes: tf-extract-head-tail-outside-compilation
// The write follows one read on the TPU and precedes another.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) {
  "tf_device.cluster"() ({
    %old = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    "tf.AssignVariableOp"(%v, %x) {_xla_outside_compilation = "0"} : (!var, tensor<f32>) -> ()
    %new = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    tf_device.return
  }) : () -> ()
  return
}
// ----- unchanged
