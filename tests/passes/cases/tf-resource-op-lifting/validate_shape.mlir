// passes: tf-resource-op-lifting
// The only write keeps its check.
!h = tensor<!tf_type.resource>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) {validate_shape = true} : (!h, tensor<f32>) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %out:2 = "tf_device.cluster"() ({
      tf_device.return %x, %x : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = true}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
}
