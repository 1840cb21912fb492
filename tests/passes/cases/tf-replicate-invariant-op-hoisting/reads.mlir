// passes: tf-replicate-invariant-op-hoisting
// A read of a variable that nobody writes leaves, and so does a replicated variable's shape.
!var = tensor<!tf_type.resource>
func.func @f(%v: !var, %w0: !var, %w1: !var) {
  tf_device.replicate([%w0, %w1] as %w: !var) {n = 2 : i32} {
    %shared = "tf.ReadVariableOp"(%v) : (!var) -> tensor<?xf32>
    %own = "tf.ReadVariableOp"(%w) : (!var) -> tensor<?xf32>
    %shape = "tf.Shape"(%own) : (tensor<?xf32>) -> tensor<1xi32>
    "tf.AssignVariableOp"(%w, %shared) : (!var, tensor<?xf32>) -> ()
    tf_device.return
  }
  return
}
// ----- expected
module {
  func.func @f(%v: tensor<!tf_type.resource>, %w0: tensor<!tf_type.resource>, %w1: tensor<!tf_type.resource>) {
    %shape = "tf.VariableShape"(%w0) : (tensor<!tf_type.resource>) -> tensor<1xi32>
    %shared = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<?xf32>
    tf_device.replicate([%w0, %w1] as %w: tensor<!tf_type.resource>) {n = 2 : i32} {
      %own = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource>) -> tensor<?xf32>
      "tf.AssignVariableOp"(%w, %shared) : (tensor<!tf_type.resource>, tensor<?xf32>) -> ()
      tf_device.return
    }
    return
  }
}
