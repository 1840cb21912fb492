// passes: tf-resource-op-lifting
// The variable lives only inside the cluster, so its value is all that is left.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    %v = "tf.VarHandleOp"() {container = "", shared_name = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    %y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    "tf.DestroyResourceOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> ()
    tf_device.return %y : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %out = "tf_device.cluster"() ({
      tf_device.return %x : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %out : tensor<4xf32>
  }
}
