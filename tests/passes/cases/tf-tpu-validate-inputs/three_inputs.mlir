// passes: tf-tpu-validate-inputs
// There are two replicas.
func.func @main(%a: tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
  %x = "tf.TPUReplicatedInput"(%a, %a, %a) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Neg"(%x) {_replication_info = "step"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// ----- rejected: replica-count
