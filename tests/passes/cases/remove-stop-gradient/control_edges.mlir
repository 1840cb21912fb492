// passes: remove-stop-gradient
// What waited for a chain of them waits for its start. One that waits itself becomes an Identity.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %graph:1 = tf_executor.graph {
    %a, %a_done = tf_executor.island wraps "tf.Abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %s, %s_done = tf_executor.island wraps "tf.StopGradient"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    %t, %t_done = tf_executor.island wraps "tf.StopGradient"(%s) : (tensor<4xf32>) -> tensor<4xf32>
    %y, %y_done = tf_executor.island(%t_done) wraps "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %u, %u_done = tf_executor.island(%y_done) wraps "tf.StopGradient"(%t) : (tensor<4xf32>) -> tensor<4xf32>
    tf_executor.fetch %u : tensor<4xf32>
  }
  return %graph#0 : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %graph = tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.Abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %y, %ctl_y = tf_executor.island(%ctl_a) wraps "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      %u, %ctl_u = tf_executor.island(%ctl_y) wraps "tf.Identity"(%a) : (tensor<4xf32>) -> tensor<4xf32>
      tf_executor.fetch %u : tensor<4xf32>
    }
    return %graph : tensor<4xf32>
  }
}
