// passes: runtime
// What launches held is unrolled too. Each group waits for the whole group before it.
func.func @main() {
  "tf_device.parallel_execute"() ({
    "tf.Left"() : () -> ()
    tf_device.return
  }, {
    "tf_device.launch"() ({
      tf_device.replicate {n = 2 : i32} {
        "tf.Step"() : () -> ()
        tf_device.return
      }
      tf_device.return
    }) {device = "/device:CPU:0"} : () -> ()
    tf_device.return
  }) : () -> ()
  "tf_device.launch"() ({
    "tf_device.parallel_execute"() ({
      "tf.Up"() : () -> ()
      tf_device.return
    }, {
      "tf.Down"() : () -> ()
      tf_device.return
    }) : () -> ()
    tf_device.return
  }) {device = "/device:CPU:1"} : () -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    tf_executor.graph {
      %0 = tf_executor.island wraps "tf.Left"() {_parallel_execution_ids = "p0:0"} : () -> ()
      %1 = tf_executor.island wraps "tf.Step"() {_parallel_execution_ids = "p0:1,r1:0", device = "/device:CPU:0"} : () -> ()
      %2 = tf_executor.island wraps "tf.Step"() {_parallel_execution_ids = "p0:1,r1:1", device = "/device:CPU:0"} : () -> ()
      %3 = tf_executor.island(%0, %1, %2) wraps "tf.Up"() {_parallel_execution_ids = "p2:0", device = "/device:CPU:1"} : () -> ()
      %4 = tf_executor.island(%0, %1, %2) wraps "tf.Down"() {_parallel_execution_ids = "p2:1", device = "/device:CPU:1"} : () -> ()
      tf_executor.fetch %3, %4 : !tf_executor.control, !tf_executor.control
    }
    return
  }
}
