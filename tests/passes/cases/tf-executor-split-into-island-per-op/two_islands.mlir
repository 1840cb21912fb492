// passes: tf-executor-split-into-island-per-op
// Splitting two islands would lose the edges between them.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %c = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %d = tf_executor.island(%c) wraps "tf.NoOp"() : () -> ()
    tf_executor.fetch
  }
  return
}
// ----- rejected: not-one-island
