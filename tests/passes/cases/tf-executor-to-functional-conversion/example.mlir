// passes: tf-executor-to-functional-conversion
// The control edge becomes the order of the ops.
!var = tensor<!tf_type.resource>
func.func @f(%v: !var, %x: tensor<f32>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %write = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
    %read, %c = tf_executor.island(%write) wraps "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    tf_executor.fetch %read : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- expected
module {
  func.func @f(%v: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> {
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    %read = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
    return %read : tensor<f32>
  }
}
