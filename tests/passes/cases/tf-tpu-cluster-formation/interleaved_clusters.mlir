// passes: tf-tpu-cluster-formation
// The second cluster ends first, and needs the first.
func.func @f(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  "tf.TPUReplicateMetadata"() {_replication_info = "b", num_replicas = 1} : () -> ()
  %a = "tf.Neg"(%x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  %b = "tf.Exp"(%a) {_replication_info = "b", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  %c = "tf.Sin"(%a) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (tensor<f32>) -> tensor<f32>
  return %b, %c : tensor<f32>, tensor<f32>
}
// ----- expected
module {
  func.func @f(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %step_cluster:2 = "tf_device.cluster"() ({
      %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      %c = "tf.Sin"(%a) : (tensor<f32>) -> tensor<f32>
      tf_device.return %a, %c : tensor<f32>, tensor<f32>
    }) {_replication_info = "step"} : () -> (tensor<f32>, tensor<f32>)
    %b_cluster = "tf_device.cluster"() ({
      %b = "tf.Exp"(%step_cluster#0) : (tensor<f32>) -> tensor<f32>
      tf_device.return %b : tensor<f32>
    }) {_replication_info = "b"} : () -> tensor<f32>
    return %b_cluster, %step_cluster#1 : tensor<f32>, tensor<f32>
  }
}
