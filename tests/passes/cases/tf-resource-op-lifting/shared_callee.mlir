// passes: tf-resource-op-lifting
// The host calls the same branches, which therefore stay as they are.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.If"(%p, %v) {then_branch = @negate, else_branch = @skip, is_stateless = false} : (tensor<i1>, !h) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  "tf.If"(%p, %w) {then_branch = @negate, else_branch = @skip, is_stateless = false} : (tensor<i1>, !h) -> ()
  return %out : tensor<f32>
}
func.func private @negate(%h: !h) {
  %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
  %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %b) : (!h, tensor<f32>) -> ()
  return
}
func.func private @skip(%h: !h) {
  return
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %a = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %out:2 = "tf_device.cluster"() ({
      %6 = "tf.If"(%p, %a) <{else_branch = @skip_lifted, is_stateless = false, then_branch = @negate_lifted}> : (tensor<i1>, tensor<f32>) -> tensor<f32>
      tf_device.return %x, %6 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    "tf.If"(%p, %w) <{else_branch = @skip, is_stateless = false, then_branch = @negate}> : (tensor<i1>, !h) -> ()
    return %out#0 : tensor<f32>
  }
  func.func private @negate(%h: !h) {
    %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%h, %b) : (!h, tensor<f32>) -> ()
    return
  }
  func.func private @skip(%h: !h) {
    return
  }
  func.func private @skip_lifted(%h: tensor<f32>) -> tensor<f32> {
    return %h : tensor<f32>
  }
  func.func private @negate_lifted(%h: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%h) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
