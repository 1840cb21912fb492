// passes: tf-tpu-validate-inputs
// A TPU has no strings.
func.func @main(%a: tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
  %x = "tf.TPUReplicatedInput"(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.AsString"(%x) {_replication_info = "step"} : (tensor<4xf32>) -> tensor<4x!tf_type.string>
  return
}
// ----- rejected: type-mismatch
