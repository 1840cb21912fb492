// passes: flatten
// Nothing to run is no error.
func.func @main() {
  "tf_device.parallel_execute"() ({tf_device.return}, {tf_device.return}) : () -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    tf_executor.graph {
      %0 = tf_executor.island wraps "tf.NoOp"() {_parallel_execution_ids = "p0:0"} : () -> ()
      %1 = tf_executor.island wraps "tf.NoOp"() {_parallel_execution_ids = "p0:1"} : () -> ()
      tf_executor.fetch
    }
    return
  }
}
