// passes: tf-executor-island-coarsening
// In one island with `b`, the first Custom would run only when `p` is true.
func.func @main(%x: tensor<f32>, %p: tensor<i1>) {
  tf_executor.graph {
    %no, %yes, %c0 = tf_executor.Switch %x, %p : tensor<f32>
    %a, %c1 = tf_executor.island wraps "tf.Custom"(%x) : (tensor<f32>) -> tensor<f32>
    %b, %c2 = tf_executor.island wraps "tf.AddV2"(%a, %yes) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    %c3 = tf_executor.island wraps "tf.Custom"(%b) : (tensor<f32>) -> ()
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %p: tensor<i1>) {
    tf_executor.graph {
      %no:2, %ctl_no = "tf_executor.Switch"(%x, %p) : (tensor<f32>, tensor<i1>) -> (tensor<f32>, tensor<f32>, !tf_executor.control)
      %a, %ctl_a = tf_executor.island wraps "tf.Custom"(%x) : (tensor<f32>) -> tensor<f32>
      %6 = tf_executor.island {
        %b = "tf.AddV2"(%a, %no#1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
        "tf.Custom"(%b) : (tensor<f32>) -> ()
        tf_executor.yield
      }
      %8 = tf_executor.island {
        tf_executor.yield
      }
      tf_executor.fetch
    }
    return
  }
}
