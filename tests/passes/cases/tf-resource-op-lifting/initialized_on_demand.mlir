// passes: tf-resource-op-lifting
// Lifting would read a variable that may have no value yet.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    %ready = "tf.VarIsInitializedOp"(%v) : (!h) -> tensor<i1>
    "tf.IfRegion"(%ready) ({
      "tf.Yield"() : () -> ()
    }, {
      "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
      "tf.Yield"() : () -> ()
    }) {is_stateless = false} : (tensor<i1>) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- unchanged
