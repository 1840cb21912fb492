module {
  func.func @counter(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) {
    "tf.AssignAddVariableOp"(%arg0, %arg1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
    tf_device.replicate {n = 2 : i32} {
      tf_device.return
    }
    return
  }
}

