// passes: tf-tpu-validate-inputs
// A replica has one core.
func.func @main(%a: tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
  %x = "tf.TPUReplicatedInput"(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %y = "tf.Neg"(%x) {_replication_info = "step", _XlaSharding = "{maximal device=1}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// ----- rejected: invalid-sharding
