// passes: unwrap-islands
// Only an island of one op is replaced.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %one = tf_executor.island {
      "tf.Custom"() : () -> ()
      tf_executor.yield
    }
    %two = tf_executor.island(%one) {
      "tf.Custom"() : () -> ()
      "tf.Other"() : () -> ()
      tf_executor.yield
    }
    tf_executor.fetch %two : !tf_executor.control
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    tf_executor.graph {
      %1 = tf_executor.island wraps "tf.Custom"() : () -> ()
      %two = tf_executor.island(%1) {
        "tf.Custom"() : () -> ()
        "tf.Other"() : () -> ()
        tf_executor.yield
      }
      tf_executor.fetch %two : !tf_executor.control
    }
    return
  }
}
