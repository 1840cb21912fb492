// passes: preflight
// A TensorList of the host is read on the TPU.
func.func @main(%list: tensor<!tf_type.variant>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %n = "tf.TensorListLength"(%list) {_replication_info = "step"} : (tensor<!tf_type.variant>) -> tensor<i32>
  return
}
// ----- rejected: cannot-cross
