// passes: unroll-nested
// A replicate in a branch: its replicas and the other branch all run side by side.
func.func @main() {
  tf_executor.graph {
    %done = tf_executor.island {
      "tf_device.parallel_execute"() ({
        tf_device.replicate {n = 2 : i32} {
          "tf.Step"() : () -> ()
          tf_device.return
        }
        tf_device.return
      }, {
        "tf.Feed"() : () -> ()
        tf_device.return
      }) : () -> ()
      tf_executor.yield
    }
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main() {
    tf_executor.graph {
      %0 = tf_executor.island {
        "tf.Step"() {_parallel_execution_ids = "p0:0,r1:0"} : () -> ()
        "tf_executor.yield"() {_parallel_execution_ids = "p0:0,r1:0"} : () -> ()
      }
      %1 = tf_executor.island {
        "tf.Step"() {_parallel_execution_ids = "p0:0,r1:1"} : () -> ()
        "tf_executor.yield"() {_parallel_execution_ids = "p0:0,r1:1"} : () -> ()
      }
      %2 = tf_executor.island {
        "tf.Feed"() {_parallel_execution_ids = "p0:1"} : () -> ()
        "tf_executor.yield"() {_parallel_execution_ids = "p0:1"} : () -> ()
      }
      tf_executor.fetch
    }
    return
  }
}
