// passes: cancel-transposes
// The waits of the first Transpose, and for it, are kept.
func.func @main(%x: tensor<2x5x5x4xf32>) -> (tensor<2x5x5x4xf32>, tensor<2x5x5x4xf32>) {
  %graph:2 = tf_executor.graph {
    %there, %there_done = tf_executor.island wraps "tf.Const"() {value = dense<[0, 3, 1, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
    %back, %back_done = tf_executor.island wraps "tf.Const"() {value = dense<[0, 2, 3, 1]> : tensor<4xi32>} : () -> tensor<4xi32>
    %a, %a_done = tf_executor.island wraps "tf.Abs"(%x) : (tensor<2x5x5x4xf32>) -> tensor<2x5x5x4xf32>
    %t, %t_done = tf_executor.island(%a_done) wraps "tf.Transpose"(%x, %there) : (tensor<2x5x5x4xf32>, tensor<4xi32>) -> tensor<2x4x5x5xf32>
    %y, %y_done = tf_executor.island wraps "tf.Transpose"(%t, %back) : (tensor<2x4x5x5xf32>, tensor<4xi32>) -> tensor<2x5x5x4xf32>
    %b, %b_done = tf_executor.island(%t_done) wraps "tf.Neg"(%x) : (tensor<2x5x5x4xf32>) -> tensor<2x5x5x4xf32>
    tf_executor.fetch %y, %b : tensor<2x5x5x4xf32>, tensor<2x5x5x4xf32>
  }
  return %graph#0, %graph#1 : tensor<2x5x5x4xf32>, tensor<2x5x5x4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<2x5x5x4xf32>) -> (tensor<2x5x5x4xf32>, tensor<2x5x5x4xf32>) {
    %graph:2 = tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.Abs"(%x) : (tensor<2x5x5x4xf32>) -> tensor<2x5x5x4xf32>
      %y, %ctl_y = tf_executor.island(%ctl_a) wraps "tf.Identity"(%x) : (tensor<2x5x5x4xf32>) -> tensor<2x5x5x4xf32>
      %b, %ctl_b = tf_executor.island(%ctl_a) wraps "tf.Neg"(%x) : (tensor<2x5x5x4xf32>) -> tensor<2x5x5x4xf32>
      tf_executor.fetch %y, %b : tensor<2x5x5x4xf32>, tensor<2x5x5x4xf32>
    }
    return %graph#0, %graph#1 : tensor<2x5x5x4xf32>, tensor<2x5x5x4xf32>
  }
}
