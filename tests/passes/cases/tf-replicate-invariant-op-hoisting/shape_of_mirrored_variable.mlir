// passes: tf-replicate-invariant-op-hoisting
// Each replica has its own copy of a mirrored variable, so no other's write can precede the read.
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
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<?xf32>) -> tensor<1xi32> {
    %shape = "tf.VariableShape"(%v) : (tensor<!tf_type.resource>) -> tensor<1xi32>
    %s:2 = tf_device.replicate(%v as %w: tensor<!tf_type.resource>) {_mirrored_variable_indices = [0], n = 2 : i32} {
      %read = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource>) -> tensor<?xf32>
      "tf.AssignVariableOp"(%w, %x) : (tensor<!tf_type.resource>, tensor<?xf32>) -> ()
      tf_device.return %shape : tensor<1xi32>
    }
    return %s#0 : tensor<1xi32>
  }
}
