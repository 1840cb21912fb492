// passes: functionalize-control-flow
// The cluster's op would run only if %p is true, and no Merge ends that branch.
func.func @main(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %no, %yes, %c0 = tf_executor.Switch %x, %p : tensor<f32>
    %y, %c1 = tf_executor.island wraps "tf.Neg"(%yes) {_tpu_replicate = "step"} : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- rejected: v1-control-flow
