// passes: tf-parallel-execute-to-islands{legacy-graph-export=false},tf-executor-update-control-dependencies
// The unknown ops of two branches get no edge between them.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %all = tf_executor.island {
      "tf_device.parallel_execute"() ({
        %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
        "tf.Custom"(%a) : (tensor<f32>) -> ()
        tf_device.return
      }, {
        "tf.Other"() : () -> ()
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
  func.func @main(%x: tensor<f32>) {
    tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.Neg"(%x) {_parallel_execution_ids = "p0:0"} : (tensor<f32>) -> tensor<f32>
      %3 = tf_executor.island wraps "tf.Custom"(%a) {_parallel_execution_ids = "p0:0"} : (tensor<f32>) -> ()
      %4 = tf_executor.island {
        "tf.Other"() {_parallel_execution_ids = "p0:1"} : () -> ()
        "tf_executor.yield"() {_parallel_execution_ids = "p0:1"} : () -> ()
      }
      tf_executor.fetch %3, %4 : !tf_executor.control, !tf_executor.control
    }
    return
  }
}
