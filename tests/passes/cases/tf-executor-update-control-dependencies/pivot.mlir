// passes: tf-executor-update-control-dependencies
// The control edge puts the Custom into a branch.
func.func @main(%x: tensor<f32>, %p: tensor<i1>) {
  tf_executor.graph {
    %no, %yes, %c0 = tf_executor.Switch %x, %p : tensor<f32>
    %a, %c1 = tf_executor.island wraps "tf.Identity"(%yes) : (tensor<f32>) -> tensor<f32>
    %c2 = tf_executor.island(%c1) wraps "tf.Custom"() : () -> ()
    tf_executor.fetch
  }
  return
}
// ----- unchanged
