// passes: tf-resource-op-lifting
// Others can see that this variable is gone.
func.func @main(%x: tensor<4xf32>, %v: tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    %y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    "tf.DestroyResourceOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> ()
    tf_device.return %y : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- unchanged
