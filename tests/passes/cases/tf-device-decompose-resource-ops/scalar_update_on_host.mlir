// passes: tf-device-decompose-resource-ops
// The CPU's pure scatter takes no scalar, so it is spread first.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %rows: tensor<2xi32>, %x: tensor<f32>) {
  "tf.ResourceScatterAdd"(%var, %rows, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<2xi32>, tensor<f32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<2xi32>, %arg2: tensor<f32>) {
    %3 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %4 = "tf.Const"() <{value = dense<2> : tensor<1xi64>}> : () -> tensor<1xi64>
    %5 = "tf.BroadcastTo"(%arg2, %4) : (tensor<f32>, tensor<1xi64>) -> tensor<2xf32>
    %6 = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
    %7 = "tf.ExpandDims"(%arg1, %6) : (tensor<2xi32>, tensor<i32>) -> tensor<2x1xi32>
    %8 = "tf.TensorScatterAdd"(%3, %7, %5) <{bad_indices_policy = ""}> : (tensor<4xf32>, tensor<2x1xi32>, tensor<2xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%arg0, %8) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
}
