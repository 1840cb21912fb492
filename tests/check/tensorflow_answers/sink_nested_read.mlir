module {
  func.func @nested_read(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0:4 = tf_device.replicate([%arg1, %arg2] as %arg3: tensor<f32>) {n = 2 : i32} {
      %1 = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %2 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
        tf_device.return %2 : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %1, %arg3 : tensor<f32>, tensor<f32>
    }
    "tf.AssignVariableOp"(%arg0, %0#2) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    return %0#0 : tensor<f32>
  }
}

