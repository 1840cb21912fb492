// passes: tf-resource-op-lifting
// The shape is that of the value written last.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<0xi32>) {
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
    %s = "tf.VariableShape"(%v) : (!h) -> tensor<0xi32>
    tf_device.return %s : tensor<0xi32>
  }) : () -> tensor<0xi32>
  return %out : tensor<0xi32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<0xi32> {
    %out:2 = "tf_device.cluster"() ({
      %s = "tf.Shape"(%x) : (tensor<f32>) -> tensor<0xi32>
      tf_device.return %s, %x : tensor<0xi32>, tensor<f32>
    }) : () -> (tensor<0xi32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<0xi32>
  }
}
