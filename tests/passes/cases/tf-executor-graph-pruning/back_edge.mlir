// passes: tf-executor-graph-pruning
// What feeds only the back edge of a needed loop is needed.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %next, %token, %c0 = tf_executor.NextIteration.Source : tensor<f32>
    %merged, %index, %c1 = tf_executor.Merge %x, %next : tensor<f32>
    %step, %c2 = tf_executor.island wraps "tf.Neg"(%merged) : (tensor<f32>) -> tensor<f32>
    tf_executor.NextIteration.Sink[%token] %step : tensor<f32>
    tf_executor.fetch %merged : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- unchanged
