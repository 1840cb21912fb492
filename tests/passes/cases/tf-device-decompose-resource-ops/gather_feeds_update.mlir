// passes: tf-device-decompose-resource-ops
// A lookup keeps its host tag, and its users get the new value.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %rows: tensor<2xi32>) {
  %x = "tf.ResourceGather"(%var, %rows) {_xla_outside_compilation = "0"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<2xi32>) -> tensor<2xf32>
  "tf.ResourceScatterUpdate"(%var, %rows, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<2xi32>, tensor<2xf32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<2xi32>) {
    %2 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %3 = "tf.Const"() <{value = dense<0> : tensor<i64>}> : () -> tensor<i64>
    %4 = "tf.GatherV2"(%2, %arg1, %3) <{batch_dims = 0 : i64}> {_xla_outside_compilation = "0"} : (tensor<4xf32>, tensor<2xi32>, tensor<i64>) -> tensor<2xf32>
    %5 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %6 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
    %7 = "tf.ExpandDims"(%arg1, %6) : (tensor<2xi32>, tensor<i32>) -> tensor<2x1xi32>
    %8 = "tf.TensorScatterUpdate"(%5, %7, %4) <{bad_indices_policy = ""}> : (tensor<4xf32>, tensor<2x1xi32>, tensor<2xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%arg0, %8) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
}
