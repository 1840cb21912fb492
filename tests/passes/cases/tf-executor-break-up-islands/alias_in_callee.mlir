// passes: tf-executor-break-up-islands
// The callee finds the variable by name, so the read waits for the call.
!var = tensor<!tf_type.resource>
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %all = tf_executor.island {
      %v = "tf.VarHandleOp"() {container = "", shared_name = "w"} : () -> !var
      "tf.PartitionedCall"(%x) {config = "", config_proto = "", executor_type = "", f = @store} : (tensor<f32>) -> ()
      %a = "tf.ReadVariableOp"(%v) : (!var) -> tensor<f32>
      tf_executor.yield
    }
    tf_executor.fetch %all : !tf_executor.control
  }
  return
}
func.func @store(%x: tensor<f32>) {
  tf_executor.graph {
    %v, %c1 = tf_executor.island wraps "tf.VarHandleOp"() {container = "", shared_name = "w"} : () -> !var
    %c2 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
    tf_executor.fetch %c2 : !tf_executor.control
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    tf_executor.graph {
      %v, %ctl_v = tf_executor.island wraps "tf.VarHandleOp"() <{container = "", shared_name = "w"}> : () -> tensor<!tf_type.resource>
      %3 = tf_executor.island wraps "tf.PartitionedCall"(%x) <{config = "", config_proto = "", executor_type = "", f = @store}> : (tensor<f32>) -> ()
      %a, %ctl_a = tf_executor.island(%3) wraps "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      tf_executor.fetch %ctl_a : !tf_executor.control
    }
    return
  }
  func.func @store(%x: tensor<f32>) {
    tf_executor.graph {
      %v, %ctl_v = tf_executor.island wraps "tf.VarHandleOp"() <{container = "", shared_name = "w"}> : () -> tensor<!tf_type.resource>
      %c2 = tf_executor.island wraps "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
      tf_executor.fetch %c2 : !tf_executor.control
    }
    return
  }
}
