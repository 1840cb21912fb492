// passes: tf-executor-graph-pruning{ops-to-preserve=tf.Exp}
// Control edges, captured values, preserved kinds and ops that always run keep their inputs.
func.func @f(%x: tensor<f32>) {
  tf_executor.graph {
    %a, %c0 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %b, %c1 = tf_executor.island wraps "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
    %c, %c2 = tf_executor.island wraps "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
    %d, %c3 = tf_executor.island wraps "tf.Cos"(%x) : (tensor<f32>) -> tensor<f32>
    %checked, %c4 = tf_executor.island wraps "tf.CheckNumerics"(%a) {message = ""} : (tensor<f32>) -> tensor<f32>
    %kept, %c5 = tf_executor.island wraps "tf.Exp"(%b) : (tensor<f32>) -> tensor<f32>
    %c6 = tf_executor.island(%c2) {
      "tf.Log2File"(%d) : (tensor<f32>) -> ()
      tf_executor.yield
    }
    tf_executor.fetch %c6 : !tf_executor.control
  }
  return
}
// ----- unchanged
