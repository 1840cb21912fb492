// passes: tf-resource-op-lifting
// A handle made inside gives way to the outer handle of the same variable.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %a = "tf.VarHandleOp"() {container = "", shared_name = "n"} : () -> !h
  %out = "tf_device.cluster"() ({
    %b = "tf.VarHandleOp"() {container = "", shared_name = "n"} : () -> !h
    "tf.AssignVariableOp"(%b, %x) : (!h, tensor<f32>) -> ()
    %r = "tf.ReadVariableOp"(%a) : (!h) -> tensor<f32>
    tf_device.return %r : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %a = "tf.VarHandleOp"() <{container = "", shared_name = "n"}> : () -> !h
    %out:2 = "tf_device.cluster"() ({
      tf_device.return %x, %x : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%a, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
}
