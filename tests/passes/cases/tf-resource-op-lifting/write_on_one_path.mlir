// passes: tf-resource-op-lifting
// The branch that does not write gives back the old value.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.IfRegion"(%p) ({
      "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
      "tf.Yield"() : () -> ()
    }, {
      "tf.Yield"() : () -> ()
    }) {is_stateless = false} : (tensor<i1>) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %4 = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %out:2 = "tf_device.cluster"() ({
      %6 = "tf.IfRegion"(%p) <{is_stateless = false}> ({
        "tf.Yield"(%x) : (tensor<f32>) -> ()
      }, {
        "tf.Yield"(%4) : (tensor<f32>) -> ()
      }) : (tensor<i1>) -> tensor<f32>
      tf_device.return %x, %6 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
}
