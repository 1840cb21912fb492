// passes: tf-executor-update-control-dependencies
// The write waits for the read, and the fetch for the write.
!var = tensor<!tf_type.resource>
func.func @main(%x: tensor<f32>, %v: !var) {
  tf_executor.graph {
    %a, %c1 = tf_executor.island wraps "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
    %c2 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
    %b, %c3 = tf_executor.island(%c2) wraps "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %v: tensor<!tf_type.resource>) {
    tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      %c2 = tf_executor.island(%ctl_a) wraps "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
      %b, %ctl_b = tf_executor.island wraps "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
      tf_executor.fetch %c2 : !tf_executor.control
    }
    return
  }
}
