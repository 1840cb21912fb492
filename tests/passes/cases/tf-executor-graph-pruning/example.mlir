// passes: tf-executor-graph-pruning
// Nothing fetches `unused`.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %used, %c0 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %unused, %c1 = tf_executor.island wraps "tf.Exp"(%used) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %used : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- expected
module {
  func.func @f(%x: tensor<f32>) -> tensor<f32> {
    %graph = tf_executor.graph {
      %used, %ctl_used = tf_executor.island wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      tf_executor.fetch %used : tensor<f32>
    }
    return %graph : tensor<f32>
  }
}
