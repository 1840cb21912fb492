// passes: tf-tpu-parallel-execute-sink-resource-write
// Only the first write may go, or the two would race.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %x: tensor<f32>) {
  %r:2 = "tf_device.parallel_execute"() ({
    %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    tf_device.return %y : tensor<f32>
  }, {
    tf_device.return %x : tensor<f32>
  }) : () -> (tensor<f32>, tensor<f32>)
  "tf.AssignVariableOp"(%v, %r#1) : (!var, tensor<f32>) -> ()
  "tf.AssignVariableOp"(%v, %r#0) : (!var, tensor<f32>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource>, %x: tensor<f32>) {
    %r = "tf_device.parallel_execute"() ({
      %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %y : tensor<f32>
    }, {
      "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
      tf_device.return
    }) : () -> tensor<f32>
    "tf.AssignVariableOp"(%v, %r) : (tensor<!tf_type.resource>, tensor<f32>) -> ()
    return
  }
}
