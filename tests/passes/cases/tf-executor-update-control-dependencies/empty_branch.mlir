// passes: tf-parallel-execute-to-islands{legacy-graph-export=false},tf-executor-update-control-dependencies
// An empty branch gets a NoOp, and the branches around it still run side by side.
func.func @main() {
  tf_executor.graph {
    %done = tf_executor.island {
      "tf_device.parallel_execute"() ({
        "tf.First"() : () -> ()
        tf_device.return
      }, {
        tf_device.return
      }, {
        "tf.Third"() : () -> ()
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
        "tf.First"() {_parallel_execution_ids = "p0:0"} : () -> ()
        "tf_executor.yield"() {_parallel_execution_ids = "p0:0"} : () -> ()
      }
      %1 = tf_executor.island {
        "tf.NoOp"() {_parallel_execution_ids = "p0:1"} : () -> ()
        "tf_executor.yield"() {_parallel_execution_ids = "p0:1"} : () -> ()
      }
      %2 = tf_executor.island {
        "tf.Third"() {_parallel_execution_ids = "p0:2"} : () -> ()
        "tf_executor.yield"() {_parallel_execution_ids = "p0:2"} : () -> ()
      }
      tf_executor.fetch %0, %2 : !tf_executor.control, !tf_executor.control
    }
    return
  }
}
