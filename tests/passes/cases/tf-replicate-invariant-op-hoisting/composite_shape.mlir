// passes: tf-replicate-invariant-op-hoisting
// A composite handle is another variable on each replica, so no other replica's write comes first.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var {tf._composite_device = "/device:COMPOSITE:0"}) {
  tf_device.replicate(%v as %own: !var) {n = 2 : i32} {
    %old = "tf.ReadVariableOp"(%own) : (!var) -> tensor<?xf32>
    %shape = "tf.Shape"(%old) : (tensor<?xf32>) -> tensor<1xi32>
    "tf.AssignVariableOp"(%own, %shape) : (!var, tensor<1xi32>) -> ()
    tf_device.return
  }
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource> {tf._composite_device = "/device:COMPOSITE:0"}) {
    %shape = "tf.VariableShape"(%v) : (tensor<!tf_type.resource>) -> tensor<1xi32>
    tf_device.replicate(%v as %own: tensor<!tf_type.resource>) {n = 2 : i32} {
      %old = "tf.ReadVariableOp"(%own) : (tensor<!tf_type.resource>) -> tensor<?xf32>
      "tf.AssignVariableOp"(%own, %shape) : (tensor<!tf_type.resource>, tensor<1xi32>) -> ()
      tf_device.return
    }
    return
  }
}
