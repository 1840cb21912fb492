// passes: tf-executor-update-control-dependencies
// A group has no branch.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %c = tf_executor.island wraps "tf.Custom"() {_parallel_execution_ids = "r0"} : () -> ()
    tf_executor.fetch
  }
  return
}
// ----- rejected: bad-parallel-ids
