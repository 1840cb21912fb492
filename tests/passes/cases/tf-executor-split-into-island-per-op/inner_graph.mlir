// passes: tf-executor-split-into-island-per-op
// A graph keeps an island around it.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %all = tf_executor.island {
      "tf.Custom"() : () -> ()
      tf_executor.graph {
        %c = tf_executor.island wraps "tf.Other"() : () -> ()
        tf_executor.fetch %c : !tf_executor.control
      }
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
      %1 = tf_executor.island wraps "tf.Custom"() : () -> ()
      %2 = tf_executor.island {
        tf_executor.graph {
          %c = tf_executor.island wraps "tf.Other"() : () -> ()
          tf_executor.fetch %c : !tf_executor.control
        }
        tf_executor.yield
      }
      tf_executor.fetch
    }
    return
  }
}
