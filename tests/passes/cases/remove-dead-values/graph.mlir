// passes: remove-dead-values
// A node that is waited for stays, and so does one with an effect.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %out = tf_executor.graph {
    %log_done = tf_executor.island wraps "tf.OutfeedEnqueue"(%x) : (tensor<4xf32>) -> ()
    %dead, %dead_done = tf_executor.island wraps "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %a, %a_done = tf_executor.island(%log_done) wraps "tf.Cos"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %y, %y_done = tf_executor.island(%a_done) wraps "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    tf_executor.fetch %y : tensor<4xf32>
  }
  return %out : tensor<4xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %out = tf_executor.graph {
    %log_done = tf_executor.island wraps "tf.OutfeedEnqueue"(%x) : (tensor<4xf32>) -> ()
    %a, %ctl_a = tf_executor.island(%log_done) wraps "tf.Cos"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %y, %ctl_y = tf_executor.island(%ctl_a) wraps "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    tf_executor.fetch %y : tensor<4xf32>
  }
  return %out : tensor<4xf32>
}
