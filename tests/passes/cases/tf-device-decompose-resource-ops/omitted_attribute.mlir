// passes: tf-device-decompose-resource-ops
// Without `use_nesterov`, momentum is the plain kind.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %accum: tensor<!tf_type.resource<tensor<4xf32>>>, %lr: tensor<f32>, %grad: tensor<4xf32>, %mu: tensor<f32>) {
  "tf.ResourceApplyMomentum"(%var, %accum, %lr, %grad, %mu) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<f32>, tensor<4xf32>, tensor<f32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<!tf_type.resource<tensor<4xf32>>>, %arg2: tensor<f32>, %arg3: tensor<4xf32>, %arg4: tensor<f32>) {
    %5 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %6 = "tf.Mul"(%5, %arg4) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %7 = "tf.AddV2"(%6, %arg3) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%arg1, %7) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    %8 = "tf.Mul"(%7, %arg2) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %9 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %10 = "tf.Sub"(%9, %8) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%arg0, %10) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
}
