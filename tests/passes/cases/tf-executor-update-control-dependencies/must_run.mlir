// passes: tf-executor-update-control-dependencies
// Nothing else would make the check run.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %a, %c1 = tf_executor.island wraps "tf.CheckNumerics"(%x) {message = "x"} : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.CheckNumerics"(%x) <{message = "x"}> : (tensor<f32>) -> tensor<f32>
      tf_executor.fetch %ctl_a : !tf_executor.control
    }
    return
  }
}
