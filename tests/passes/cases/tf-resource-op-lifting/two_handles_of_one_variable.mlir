// passes: tf-resource-op-lifting
// Handles with one name are one variable: the read sees the write.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %a = "tf.VarHandleOp"() {container = "", shared_name = "n"} : () -> !h
  %b = "tf.VarHandleOp"() {container = "", shared_name = "n"} : () -> !h
  %out = "tf_device.cluster"() ({
    "tf.AssignVariableOp"(%a, %x) : (!h, tensor<f32>) -> ()
    %r = "tf.ReadVariableOp"(%b) : (!h) -> tensor<f32>
    tf_device.return %r : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %a = "tf.VarHandleOp"() <{container = "", shared_name = "n"}> : () -> !h
    %b = "tf.VarHandleOp"() <{container = "", shared_name = "n"}> : () -> !h
    %out:2 = "tf_device.cluster"() ({
      tf_device.return %x, %x : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%a, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
}
