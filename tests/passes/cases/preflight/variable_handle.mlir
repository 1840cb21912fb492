// passes: preflight
// A variable is given to the cluster, read there and passed on.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %same = "tf.Identity"(%v) {_replication_info = "step"} : (!var) -> !var
  %y = "tf.ReadVariableOp"(%same) {_replication_info = "step"} : (!var) -> tensor<f32>
  "tf.AssignVariableOp"(%same, %y) : (!var, tensor<f32>) -> ()
  return
}
// ----- unchanged
