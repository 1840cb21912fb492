// passes: tf-resource-op-lifting
// A written variable goes round the loop; one that is only read is captured.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> (tensor<f32>) {
  %out = "tf_device.cluster"() ({
    "tf.WhileRegion"() ({
      "tf.Yield"(%p) : (tensor<i1>) -> ()
    }, {
      %a = "tf.ReadVariableOp"(%w) : (!h) -> tensor<f32>
      "tf.IfRegion"(%p) ({
        "tf.AssignVariableOp"(%v, %a) : (!h, tensor<f32>) -> ()
        "tf.Yield"() : () -> ()
      }, {
        "tf.Yield"() : () -> ()
      }) {is_stateless = false} : (tensor<i1>) -> ()
      "tf.Yield"() : () -> ()
    }) {is_stateless = false} : () -> ()
    tf_device.return %x : tensor<f32>
  }) : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
!h = tensor<!tf_type.resource<tensor<f32>>>
module {
  func.func @main(%v: !h, %w: !h, %x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
    %a = "tf.ReadVariableOp"(%w) : (!h) -> tensor<f32>
    %5 = "tf.ReadVariableOp"(%v) : (!h) -> tensor<f32>
    %out:2 = "tf_device.cluster"() ({
      %7 = "tf.WhileRegion"(%5) <{is_stateless = false}> ({
      ^bb0(%arg0: tensor<f32>):
        "tf.Yield"(%p) : (tensor<i1>) -> ()
      }, {
      ^bb0(%arg0_9: tensor<f32>):
        %10 = "tf.IfRegion"(%p) <{is_stateless = false}> ({
          "tf.Yield"(%a) : (tensor<f32>) -> ()
        }, {
          "tf.Yield"(%arg0_9) : (tensor<f32>) -> ()
        }) : (tensor<i1>) -> tensor<f32>
        "tf.Yield"(%10) : (tensor<f32>) -> ()
      }) : (tensor<f32>) -> tensor<f32>
      tf_device.return %x, %7 : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    "tf.AssignVariableOp"(%v, %out#1) <{validate_shape = false}> : (!h, tensor<f32>) -> ()
    return %out#0 : tensor<f32>
  }
}
