// passes: tf-tpu-cluster-formation
// Two replicas of one op.
func.func @f(%x0: tensor<f32>, %x1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2, topology = ""} : () -> ()
  %x = "tf.TPUReplicatedInput"(%x0, %x1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = "tf.Relu"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  %ys:2 = "tf.TPUReplicatedOutput"(%y) : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return %ys#0, %ys#1 : tensor<f32>, tensor<f32>
}
// ----- expected
module {
  func.func @f(%x0: tensor<f32>, %x1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %step_replicate:2 = tf_device.replicate([%x0, %x1] as %x: tensor<f32>) {n = 2 : i32} {
      %step_cluster = "tf_device.cluster"() ({
        %y = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
        tf_device.return %y : tensor<f32>
      }) {_replication_info = "step", topology = ""} : () -> tensor<f32>
      tf_device.return %step_cluster : tensor<f32>
    }
    return %step_replicate#0, %step_replicate#1 : tensor<f32>, tensor<f32>
  }
}
