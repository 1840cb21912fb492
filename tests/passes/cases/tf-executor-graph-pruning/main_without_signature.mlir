// passes: tf-executor-graph-pruning
// Its fetches are not known, so all of it may be needed.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %a, %c0 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch
  }
  return
}
// ----- unchanged
