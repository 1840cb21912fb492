// passes: tf-resource-op-lifting
// Inside the callee, the read of one argument sees the write to the other.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%v, %v) {config = "", config_proto = "", executor_type = "", f = @pair} : (!h, !h) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
func.func private @pair(%h: !h, %g: !h) {
  %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
  %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %b) : (!h, tensor<f32>) -> ()
  %c = "tf.ReadVariableOp"(%g) : (!h) -> tensor<f32>
  %d = "tf.Neg"(%c) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%g, %d) : (!h, tensor<f32>) -> ()
  return
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %a = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %out:2 = "tf_device.cluster"() ({
      %6 = "tf.StatefulPartitionedCall"(%a) <{config = "", config_proto = "", executor_type = "", f = @pair_resource_lifted}> : (tensor<f32>) -> tensor<f32>
      tf_device.return %x, %6 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
  func.func private @pair(%h: !h, %g: !h) {
    %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%h, %b) : (!h, tensor<f32>) -> ()
    %c = "tf.ReadVariableOp"(%g) : (!h) -> tensor<f32>
    %d = "tf.Neg"(%c) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%g, %d) : (!h, tensor<f32>) -> ()
    return
  }
  func.func private @pair_resource_lifted(%h: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%h) : (tensor<f32>) -> tensor<f32>
    %d = "tf.Neg"(%b) : (tensor<f32>) -> tensor<f32>
    return %d : tensor<f32>
  }
}
