// passes: tf-tpu-validate-inputs
// An op outside the cluster has no replica.
func.func @main(%a: tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
  %x = "tf.TPUReplicatedInput"(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Neg"(%x) {} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// ----- rejected: stray-marker
