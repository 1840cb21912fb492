// passes: tf-executor-to-functional-conversion
// Values are followed through islands that only pass them on.
func.func @f(%x: tensor<f32>) -> tensor<f32> {
  %before = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
  %graph = tf_executor.graph {
    %a, %c0 = tf_executor.island {
      %neg = "tf.Neg"(%before) : (tensor<f32>) -> tensor<f32>
      %exp = "tf.Exp"(%neg) : (tensor<f32>) -> tensor<f32>
      tf_executor.yield %exp : tensor<f32>
    }
    %b, %c1 = tf_executor.island(%c0) {
      tf_executor.yield %a : tensor<f32>
    }
    tf_executor.fetch %b : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- expected
module {
  func.func @f(%x: tensor<f32>) -> tensor<f32> {
    %before = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
    %neg = "tf.Neg"(%before) : (tensor<f32>) -> tensor<f32>
    %exp = "tf.Exp"(%neg) : (tensor<f32>) -> tensor<f32>
    return %exp : tensor<f32>
  }
}
