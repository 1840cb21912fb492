// passes: tf-resource-op-lifting
// Every write checks the shape, and so does the one that stands for them.
!h = tensor<!tf_type.resource>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%v) {config = "", config_proto = "", executor_type = "", f = @negate} : (!h) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
func.func private @negate(%h: !h) {
  %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
  %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %b) {validate_shape = true} : (!h, tensor<f32>) -> ()
  return
}
// ----- expected
!h = tensor<!tf_type.resource>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %a = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %out:2 = "tf_device.cluster"() ({
      %6 = "tf.StatefulPartitionedCall"(%a) <{config = "", config_proto = "", executor_type = "", f = @negate_resource_lifted}> : (tensor<f32>) -> tensor<f32>
      tf_device.return %x, %6 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = true}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
  func.func private @negate(%h: !h) {
    %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%h, %b) <{validate_shape = true}> : (!h, tensor<f32>) -> ()
    return
  }
  func.func private @negate_resource_lifted(%h: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%h) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
