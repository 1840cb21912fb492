// passes: tf-device-decompose-resource-ops-in-cluster
// The cluster's update is spelled out. The host's stays one atomic op.
func.func @main(%counter: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf.AssignAddVariableOp"(%counter, %step) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf_device.cluster"() ({
    "tf.AssignAddVariableOp"(%counter, %step) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>) {
    "tf.AssignAddVariableOp"(%arg0, %arg1) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    "tf_device.cluster"() ({
      %2 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      %3 = "tf.AddV2"(%2, %arg1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      "tf.AssignVariableOp"(%arg0, %3) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
