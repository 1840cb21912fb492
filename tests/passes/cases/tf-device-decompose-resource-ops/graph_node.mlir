// passes: tf-device-decompose-resource-ops
// A node becomes an island, and keeps its control edges.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>) {
  tf_executor.graph {
    %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %add = tf_executor.island(%first) wraps "tf.AssignAddVariableOp"(%var, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_executor.fetch %add : !tf_executor.control
  }
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>) {
    tf_executor.graph {
      %2 = tf_executor.island wraps "tf.NoOp"() : () -> ()
      %3 = tf_executor.island(%2) {
        %4 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
        %5 = "tf.AddV2"(%4, %arg1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
        "tf.AssignVariableOp"(%arg0, %5) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
        tf_executor.yield
      }
      tf_executor.fetch %3 : !tf_executor.control
    }
    return
  }
}
