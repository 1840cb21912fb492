// passes: tf-tpu-cluster-formation
// The host's write follows the cluster's read. Its write to another variable does not.
!var = tensor<!tf_type.resource>
func.func @f(%v: !var, %w: !var, %x: tensor<f32>) -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %old = "tf.ReadVariableOp"(%v) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (!var) -> tensor<f32>
  %same = "tf.Identity"(%v) : (!var) -> !var
  "tf.AssignVariableOp"(%same, %x) : (!var, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%w, %x) : (!var, tensor<f32>) -> ()
  %y = "tf.Neg"(%old) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- expected
module {
  func.func @f(%v: tensor<!tf_type.resource>, %w: tensor<!tf_type.resource>, %x: tensor<f32>) -> tensor<f32> {
    %same = "tf.Identity"(%v) : (tensor<!tf_type.resource>) -> tensor<!tf_type.resource>
    "tf.AssignVariableOp"(%w, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    %step_cluster = "tf_device.cluster"() ({
      %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
      %y = "tf.Neg"(%old) : (tensor<f32>) -> tensor<f32>
      tf_device.return %y : tensor<f32>
    }) {_replication_info = "step"} : () -> tensor<f32>
    "tf.AssignVariableOp"(%same, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    return %step_cluster : tensor<f32>
  }
}
