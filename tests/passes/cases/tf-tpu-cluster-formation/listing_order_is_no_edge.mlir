// passes: formation
// The initializer is listed between a read and a write of the cluster, with no edge to either.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) {
  tf_executor.graph {
    %c0 = tf_executor.island wraps "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
    %old, %c1 = tf_executor.island wraps "tf.ReadVariableOp"(%v) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (!var) -> tensor<f32>
    %init = tf_executor.island(%c0) wraps "tf.AssignVariableOp"(%v, %x) : (!var, tensor<f32>) -> ()
    %write = tf_executor.island wraps "tf.AssignVariableOp"(%v, %old) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (!var, tensor<f32>) -> ()
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) {
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    "tf_device.cluster"() ({
      %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      "tf.AssignVariableOp"(%v, %old) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
      tf_device.return
    }) {_replication_info = "step"} : () -> ()
    return
  }
}
