// passes: remove-dead-ops
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) {
  %read = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
  %unused = "tf.Mul"(%read, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) {
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    return
  }
}
