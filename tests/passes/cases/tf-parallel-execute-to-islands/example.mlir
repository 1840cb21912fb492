// passes: tf-parallel-execute-to-islands
// Each branch becomes an island that the fetch waits for.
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
      %1 = tf_executor.island {
        %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
        "tf.Custom"(%a) : (tensor<f32>) -> ()
        tf_executor.yield
      }
      %3 = tf_executor.island {
        "tf.Other"() : () -> ()
        tf_executor.yield
      }
      tf_executor.fetch %1, %3 : !tf_executor.control, !tf_executor.control
    }
    return
  }
}
