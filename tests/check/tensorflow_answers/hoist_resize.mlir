module {
  func.func @resize(%arg0: tensor<!tf_type.resource<tensor<?xf32>>>, %arg1: tensor<!tf_type.resource<tensor<?xf32>>>, %arg2: tensor<7xf32>) -> tensor<1xi32> {
    %0 = "tf.VariableShape"(%arg0) : (tensor<!tf_type.resource<tensor<?xf32>>>) -> tensor<1xi32>
    %1:2 = tf_device.replicate([%arg0, %arg1] as %arg3: tensor<!tf_type.resource<tensor<?xf32>>>) {n = 2 : i32} {
      "tf.AssignVariableOp"(%arg3, %arg2) : (tensor<!tf_type.resource<tensor<?xf32>>>, tensor<7xf32>) -> ()
      %2 = "tf.ReadVariableOp"(%arg3) : (tensor<!tf_type.resource<tensor<?xf32>>>) -> tensor<?xf32>
      tf_device.return %0 : tensor<1xi32>
    }
    return %1#0 : tensor<1xi32>
  }
}

