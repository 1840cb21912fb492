// passes: tf-functional-to-executor-conversion
// The body becomes one island.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  %b = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %1 = tf_executor.graph {
      %2, %ctl_2 = tf_executor.island {
        %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
        %b = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
        tf_executor.yield %b : tensor<f32>
      }
      tf_executor.fetch %2 : tensor<f32>
    }
    return %1 : tensor<f32>
  }
}
