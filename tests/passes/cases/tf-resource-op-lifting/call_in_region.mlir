// passes: tf-resource-op-lifting
// Control flow that was turned into regions calls its old functions.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.IfRegion"(%p) ({
      func.call @negate(%v) : (!h) -> ()
      "tf.Yield"() : () -> ()
    }, {
      "tf.Yield"() : () -> ()
    }) {is_stateless = false} : (tensor<i1>) -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
func.func private @negate(%h: !h) {
  %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
  %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
  "tf.AssignVariableOp"(%h, %b) : (!h, tensor<f32>) -> ()
  return
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %a = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %out:2 = "tf_device.cluster"() ({
      %6 = "tf.IfRegion"(%p) <{is_stateless = false}> ({
        %7 = "tf.StatefulPartitionedCall"(%a) <{config = "", config_proto = "", executor_type = "", f = @negate_resource_lifted}> : (tensor<f32>) -> tensor<f32>
        "tf.Yield"(%7) : (tensor<f32>) -> ()
      }, {
        "tf.Yield"(%a) : (tensor<f32>) -> ()
      }) : (tensor<i1>) -> tensor<f32>
      tf_device.return %x, %6 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
  func.func private @negate(%h: !h) {
    %a = "tf.ReadVariableOp"(%h) : (!h) -> tensor<f32>
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    "tf.AssignVariableOp"(%h, %b) : (!h, tensor<f32>) -> ()
    return
  }
  func.func private @negate_resource_lifted(%h: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%h) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
