// passes: preflight
// A TensorList is made on the TPU and returned.
func.func @main(%x: tensor<4xf32>, %shape: tensor<0xi32>) -> tensor<!tf_type.variant> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %list = "tf.TensorListFromTensor"(%x, %shape) {_replication_info = "step"} : (tensor<4xf32>, tensor<0xi32>) -> tensor<!tf_type.variant>
  %same = "tf.Identity"(%list) {_replication_info = "step"} : (tensor<!tf_type.variant>) -> tensor<!tf_type.variant>
  return %same : tensor<!tf_type.variant>
}
// ----- rejected: cannot-cross
