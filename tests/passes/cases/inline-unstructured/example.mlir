// passes: inline-unstructured
// The Switch is a node of the outer graph again.
func.func @main(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %part, %c0 = tf_executor.island {
      %inner = "tf_executor.graph"() ({
        %no, %yes, %c1 = tf_executor.Switch %x, %p : tensor<f32>
        tf_executor.fetch %yes : tensor<f32>
      }) {_unstructured = true} : () -> tensor<f32>
      tf_executor.yield %inner : tensor<f32>
    }
    tf_executor.fetch %part : tensor<f32>
  }
  return %graph : tensor<f32>
}
// ----- expected
func.func @main(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %graph = tf_executor.graph {
    %no, %yes, %c1 = tf_executor.Switch %x, %p : tensor<f32>
    %done = tf_executor.ControlTrigger %c1
    tf_executor.fetch %yes, %done : tensor<f32>, !tf_executor.control
  }
  return %graph : tensor<f32>
}
