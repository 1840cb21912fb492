// passes: tf-executor-to-functional-conversion
// A Switch has no place in a list of ops.
func.func @f(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %no, %yes, %c = tf_executor.Switch %x, %p : tensor<f32>
    tf_executor.fetch %yes : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- rejected: v1-control-flow
