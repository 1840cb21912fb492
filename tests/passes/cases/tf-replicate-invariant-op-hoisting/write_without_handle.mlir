// passes: tf-replicate-invariant-op-hoisting
// An op that writes is not pure, even if none of its inputs has the type of a handle.
func.func @f(%v: tensor<f32>, %one: tensor<f32>) {
  tf_device.replicate {n = 2 : i32} {
    "tf.ResourceApplyAdamWithAmsgrad"(%v, %one) : (tensor<f32>, tensor<f32>) -> ()
    tf_device.return
  }
  return
}
// ----- unchanged
