// passes: functionalize-control-flow
// The Switch goes, and the Merge becomes an Identity of what the IfRegion returns.
func.func @main(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %no, %yes, %c0 = tf_executor.Switch %x, %p : tensor<f32>
    %neg, %c1 = tf_executor.island wraps "tf.Neg"(%yes) : (tensor<f32>) -> tensor<f32>
    %y, %index, %c2 = tf_executor.Merge %no, %neg : tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- expected
func.func @main(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %if, %c0 = tf_executor.island wraps "tf.IfRegion"(%p) ({
      %then = tf_executor.graph {
        %neg, %c1 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
        tf_executor.fetch %neg : tensor<f32>
      }
      "tf.Yield"(%then) : (tensor<f32>) -> ()
    }, {
      %else = tf_executor.graph {
        tf_executor.fetch %x : tensor<f32>
      }
      "tf.Yield"(%else) : (tensor<f32>) -> ()
    }) {_lower_using_switch_merge = true, is_stateless = false} : (tensor<i1>) -> tensor<f32>
    %y, %c2 = tf_executor.island wraps "tf.Identity"(%if) : (tensor<f32>) -> tensor<f32>
    tf_executor.fetch %y : tensor<f32>
  }
  return %graph : tensor<f32>
}
