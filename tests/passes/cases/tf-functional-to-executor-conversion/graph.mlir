// passes: tf-functional-to-executor-conversion
// A graph stays.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %c = tf_executor.island wraps "tf.NoOp"() : () -> ()
    tf_executor.fetch %c : !tf_executor.control
  }
  return
}
// ----- unchanged
