module {
  func.func @read_after_write(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1:2 = tf_device.replicate([%arg1, %arg2] as %arg3: tensor<f32>) {n = 2 : i32} {
      "tf.AssignVariableOp"(%arg0, %arg3) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      tf_device.return %0 : tensor<f32>
    }
    return %1#0 : tensor<f32>
  }
}

