// passes: tf-resource-op-lifting
// A condition has no way to give a value back.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.WhileRegion"() ({
      "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
      "tf.Yield"(%p) : (tensor<i1>) -> ()
    }, {
      "tf.Yield"() : () -> ()
    }) {is_stateless = false} : () -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- rejected: write-in-loop-condition
