// passes: tf-tpu-validate-inputs
// One cluster feeds another directly.
func.func @main(%a: tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
  %x = "tf.TPUReplicatedInput"(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<4xf32>) -> tensor<4xf32>
  %z = "tf.Neg"(%y) {_replication_info = "b"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// ----- rejected: invalid-tag
