// passes: fold-and-merge
// An Identity after a Switch stands for one of its outputs.
func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<4xf32>) {
  %out = tf_executor.graph {
    %no, %yes, %switch_done = tf_executor.Switch %x, %p : tensor<4xf32>
    %i, %i_done = tf_executor.island wraps "tf.Identity"(%yes) : (tensor<4xf32>) -> tensor<4xf32>
    %one, %one_done = tf_executor.island(%i_done) wraps "tf.Const"() {value = dense<1.0> : tensor<4xf32>} : () -> tensor<4xf32>
    %m, %index, %m_done = tf_executor.Merge %no, %one : tensor<4xf32>
    tf_executor.fetch %m : tensor<4xf32>
  }
  return %out : tensor<4xf32>
}
// ----- unchanged
