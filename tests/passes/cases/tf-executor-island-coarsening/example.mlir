// passes: tf-executor-island-coarsening
// A chain of nodes becomes one island.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %a, %c1 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %c2 = tf_executor.island wraps "tf.Custom"(%a) : (tensor<f32>) -> ()
    tf_executor.fetch %c2 : !tf_executor.control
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
      tf_executor.fetch %1 : !tf_executor.control
    }
    return
  }
}
