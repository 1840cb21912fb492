// passes: tf-resource-op-lifting
// The written value says nothing of the shape that is read before it.
!h = tensor<!tf_type.resource>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    %r = "tf.ReadVariableOp"(%v) : (!h) -> tensor<?xf32>
    %n = "test.Resize"(%r) : (tensor<?xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %n) : (!h, tensor<4xf32>) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %r = "tf.ReadVariableOp"(%v) : (!h) -> tensor<?xf32>
    %out:2 = "tf_device.cluster"() ({
      %n = "test.Resize"(%r) : (tensor<?xf32>) -> tensor<4xf32>
      tf_device.return %x, %n : tensor<f32>, tensor<4xf32>
    }) : () -> (tensor<f32>, tensor<4xf32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<4xf32>) -> ()
    return %out#0 : tensor<f32>
  }
}
