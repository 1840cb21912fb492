// passes: require-clusters
// The tag names no TPUReplicateMetadata op.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Relu"(%x) {_replication_info = "step"} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- rejected: missing-metadata
