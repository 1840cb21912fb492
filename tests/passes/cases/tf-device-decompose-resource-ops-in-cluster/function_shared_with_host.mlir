// passes: tf-device-decompose-resource-ops-in-cluster
// The cluster gets copies of the functions that the host calls too.
func.func @main(%counter: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf.StatefulPartitionedCall"(%counter, %step) {config = "", config_proto = "", executor_type = "", f = @outer} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%counter, %step) {config = "", config_proto = "", executor_type = "", f = @outer} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
func.func private @outer(%counter: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf.StatefulPartitionedCall"(%counter, %step) {config = "", config_proto = "", executor_type = "", f = @inner} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
func.func private @inner(%counter: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf.AssignAddVariableOp"(%counter, %step) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>) {
    "tf.StatefulPartitionedCall"(%arg0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @outer}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    "tf_device.cluster"() ({
      "tf.StatefulPartitionedCall"(%arg0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @outer_on_device}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return
    }) : () -> ()
    return
  }
  func.func private @outer(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>) {
    "tf.StatefulPartitionedCall"(%arg0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @inner}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
  func.func private @outer_on_device(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>) {
    "tf.StatefulPartitionedCall"(%arg0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @inner_on_device}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
  func.func private @inner(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>) {
    "tf.AssignAddVariableOp"(%arg0, %arg1) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
  func.func private @inner_on_device(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>) {
    %2 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %3 = "tf.AddV2"(%2, %arg1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%arg0, %3) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
}
