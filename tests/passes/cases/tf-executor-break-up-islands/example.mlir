// passes: tf-executor-break-up-islands
// The write waits for the read, and the fetch for both ends.
!var = tensor<!tf_type.resource>
func.func @main(%x: tensor<f32>, %v: !var) {
  tf_executor.graph {
    %all = tf_executor.island {
      %a = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
      "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
      %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
      tf_executor.yield
    }
    tf_executor.fetch %all : !tf_executor.control
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %v: tensor<!tf_type.resource>) {
    tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      %4 = tf_executor.island(%ctl_a) wraps "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
      %b, %ctl_b = tf_executor.island wraps "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
      %all_NoOp = tf_executor.island(%4, %ctl_b) wraps "tf.NoOp"() : () -> ()
      tf_executor.fetch %all_NoOp : !tf_executor.control
    }
    return
  }
}
