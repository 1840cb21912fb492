// passes: tf-resource-op-lifting
// No old value is needed, so nothing is read.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.IfRegion"(%p) ({
      "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
      "tf.Yield"() : () -> ()
    }, {
      %n = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      "tf.AssignVariableOp"(%v, %n) : (!h, tensor<f32>) -> ()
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
    %out:2 = "tf_device.cluster"() ({
      %5 = "tf.IfRegion"(%p) <{is_stateless = false}> ({
        "tf.Yield"(%x) : (tensor<f32>) -> ()
      }, {
        %n = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
        "tf.Yield"(%n) : (tensor<f32>) -> ()
      }) : (tensor<i1>) -> tensor<f32>
      tf_device.return %x, %5 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
}
