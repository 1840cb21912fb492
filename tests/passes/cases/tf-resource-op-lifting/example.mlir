// passes: tf-resource-op-lifting
// The weight is read in front of the cluster and assigned behind it. The second read takes the new value.
!handle = tensor<!tf_type.resource<tensor<4xf32>>>
func.func @main(%weight: !handle, %step: tensor<4xf32>) -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    %old = "tf.ReadVariableOp"(%weight) : (!handle) -> tensor<4xf32>
    %new = "tf.Sub"(%old, %step) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%weight, %new) : (!handle, tensor<4xf32>) -> ()
    %again = "tf.ReadVariableOp"(%weight) : (!handle) -> tensor<4xf32>
    %square = "tf.Square"(%again) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %square : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- expected
!handle = tensor<!tf_type.resource<tensor<4xf32>>>
func.func @main(%weight: !handle, %step: tensor<4xf32>) -> tensor<4xf32> {
  %old = "tf.ReadVariableOp"(%weight) : (!handle) -> tensor<4xf32>
  %out:2 = "tf_device.cluster"() ({
    %new = "tf.Sub"(%old, %step) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %square = "tf.Square"(%new) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %square, %new : tensor<4xf32>, tensor<4xf32>
  }) : () -> (tensor<4xf32>, tensor<4xf32>)
  "tf.AssignVariableOp"(%weight, %out#1) {validate_shape = false} : (!handle, tensor<4xf32>) -> ()
  return %out#0 : tensor<4xf32>
}
