// passes: tf-tpu-cluster-formation
// Three replicas, two outputs.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 3} : () -> ()
  %y = "tf.Relu"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  %ys:2 = "tf.TPUReplicatedOutput"(%y) : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return %ys#0 : tensor<f32>
}
// ----- rejected: replica-count
