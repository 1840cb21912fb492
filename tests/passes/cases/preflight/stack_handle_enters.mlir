// passes: preflight
// A stack lives where it was made.
!var = tensor<!tf_type.resource>
func.func @main(%size: tensor<i32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %stack = "tf.StackV2"(%size) {elem_type = f32} : (tensor<i32>) -> !var
  %y = "tf.StackPopV2"(%stack) {_replication_info = "step"} : (!var) -> tensor<f32>
  return
}
// ----- rejected: cannot-cross
