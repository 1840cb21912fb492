// passes: tf-executor-update-control-dependencies
// The write waits for every read of every replica.
!var = tensor<!tf_type.resource>
func.func @main(%x: tensor<f32>, %v: !var) {
  tf_executor.graph {
    %a, %c1 = tf_executor.island wraps "tf.ReadVariableOp"(%v) {_parallel_execution_ids = "r0:0"} : (!var) -> tensor<f32>
    %b, %c2 = tf_executor.island wraps "tf.ReadVariableOp"(%v) {_parallel_execution_ids = "r0:0"} : (!var) -> tensor<f32>
    %c, %c3 = tf_executor.island wraps "tf.ReadVariableOp"(%v) {_parallel_execution_ids = "r0:1"} : (!var) -> tensor<f32>
    %c4 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %v: tensor<!tf_type.resource>) {
    tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.ReadVariableOp"(%v) {_parallel_execution_ids = "r0:0"} : (tensor<!tf_type.resource>) -> tensor<f32>
      %b, %ctl_b = tf_executor.island wraps "tf.ReadVariableOp"(%v) {_parallel_execution_ids = "r0:0"} : (tensor<!tf_type.resource>) -> tensor<f32>
      %c, %ctl_c = tf_executor.island wraps "tf.ReadVariableOp"(%v) {_parallel_execution_ids = "r0:1"} : (tensor<!tf_type.resource>) -> tensor<f32>
      %c4 = tf_executor.island(%ctl_a, %ctl_b, %ctl_c) wraps "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
      tf_executor.fetch %c4 : !tf_executor.control
    }
    return
  }
}
