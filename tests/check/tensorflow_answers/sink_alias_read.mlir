module {
  func.func @alias_read(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = "tf.Identity"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<!tf_type.resource<tensor<f32>>>
    %1:4 = tf_device.replicate([%arg1, %arg2] as %arg3: tensor<f32>) {n = 2 : i32} {
      %2 = "tf.ReadVariableOp"(%0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
      tf_device.return %2, %arg3 : tensor<f32>, tensor<f32>
    }
    "tf.AssignVariableOp"(%arg0, %1#2) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %1#0 : tensor<f32>
  }
}

