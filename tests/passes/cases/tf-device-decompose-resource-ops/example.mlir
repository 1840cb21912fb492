// passes: tf-device-decompose-resource-ops
// A step of gradient descent becomes a read, arithmetic and a write.
func.func @main(%weights: tensor<!tf_type.resource<tensor<4xf32>>>, %rate: tensor<f32>, %gradient: tensor<4xf32>) {
  "tf.ResourceApplyGradientDescent"(%weights, %rate, %gradient) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<f32>, tensor<4xf32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<f32>, %arg2: tensor<4xf32>) {
    %3 = "tf.Mul"(%arg1, %arg2) : (tensor<f32>, tensor<4xf32>) -> tensor<4xf32>
    %4 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %5 = "tf.Sub"(%4, %3) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%arg0, %5) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
}
