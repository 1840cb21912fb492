// passes: tf-resource-op-lifting
// The second write fails its check. Lifting would hide that.
!h = tensor<!tf_type.resource>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%v, %x) : (!h, tensor<f32>) -> ()
    %n = "test.Resize"(%x) : (tensor<f32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%v, %n) {validate_shape = true} : (!h, tensor<4xf32>) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- unchanged
