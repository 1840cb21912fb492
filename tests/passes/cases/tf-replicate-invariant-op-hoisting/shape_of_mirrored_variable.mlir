// passes: tf-replicate-invariant-op-hoisting
// The replicas get one handle, so another replica's write may come before the read.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<?xf32>) -> tensor<1xi32> {
  %s:2 = tf_device.replicate(%v as %w: !var) {n = 2 : i32, _mirrored_variable_indices = [0]} {
    %read = "tf.ReadVariableOp"(%w) : (!var) -> tensor<?xf32>
    %shape = "tf.Shape"(%read) : (tensor<?xf32>) -> tensor<1xi32>
    "tf.AssignVariableOp"(%w, %x) : (!var, tensor<?xf32>) -> ()
    tf_device.return %shape : tensor<1xi32>
  }
  return %s#0 : tensor<1xi32>
}
// ----- unchanged
