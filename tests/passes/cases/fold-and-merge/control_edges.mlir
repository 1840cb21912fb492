// passes: fold-and-merge
// The user of the Identity takes over its edge, and the Neg without an edge stays apart.
func.func @main(%x: tensor<4xf32>) -> (tensor<16xf32>) {
  %out = tf_executor.graph {
    %log_done = tf_executor.island wraps "tf.OutfeedEnqueue"(%x) : (tensor<4xf32>) -> ()
    %i, %i_done = tf_executor.island(%log_done) wraps "tf.Identity"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %a, %a_done = tf_executor.island wraps "tf.Neg"(%i) : (tensor<4xf32>) -> tensor<4xf32>
    %b, %b_done = tf_executor.island wraps "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %s, %s_done = tf_executor.island wraps "tf.Shape"(%a) : (tensor<4xf32>) -> tensor<1xi32>
    %y, %y_done = tf_executor.island wraps "tf.Tile"(%b, %s) : (tensor<4xf32>, tensor<1xi32>) -> tensor<16xf32>
    tf_executor.fetch %y : tensor<16xf32>
  }
  return %out : tensor<16xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> tensor<16xf32> {
  %out = tf_executor.graph {
    %log_done = tf_executor.island wraps "tf.OutfeedEnqueue"(%x) : (tensor<4xf32>) -> ()
    %a, %ctl_a = tf_executor.island(%log_done) wraps "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %b, %ctl_b = tf_executor.island wraps "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %s, %ctl_s = tf_executor.island(%ctl_a) wraps "tf.Const"() <{value = dense<4> : tensor<1xi32>}> : () -> tensor<1xi32>
    %y, %ctl_y = tf_executor.island wraps "tf.Tile"(%b, %s) : (tensor<4xf32>, tensor<1xi32>) -> tensor<16xf32>
    tf_executor.fetch %y : tensor<16xf32>
  }
  return %out : tensor<16xf32>
}
