// passes: tf-hoist-replicate-invariant-resource-writes
// All replicas write `v`, so one write of replica 0's value will do.
!var = tensor<!tf_type.resource>
func.func @f(%v: !var, %x0: tensor<f32>, %x1: tensor<f32>) {
  tf_device.replicate([%x0, %x1] as %x: tensor<f32>) {n = 2 : i32} {
    %y = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%v, %y) : (!var, tensor<f32>) -> ()
    tf_device.return
  }
  return
}
// ----- expected
module {
  func.func @f(%v: tensor<!tf_type.resource>, %x0: tensor<f32>, %x1: tensor<f32>) {
    %3:2 = tf_device.replicate([%x0, %x1] as %x: tensor<f32>) {n = 2 : i32} {
      %y = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %y : tensor<f32>
    }
    "tf.AssignVariableOp"(%v, %3#0) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    return
  }
}
