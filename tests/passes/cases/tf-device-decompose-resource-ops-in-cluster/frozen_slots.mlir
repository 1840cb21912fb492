// passes: tf-device-decompose-resource-ops-in-cluster
// With `update_slots = false`, the accumulator is only read.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %accum: tensor<!tf_type.resource<tensor<4xf32>>>, %lr: tensor<f32>, %grad: tensor<4xf32>) {
  "tf_device.cluster"() ({
    "tf.ResourceApplyAdagrad"(%var, %accum, %lr, %grad) {update_slots = false} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<f32>, tensor<4xf32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<!tf_type.resource<tensor<4xf32>>>, %arg2: tensor<f32>, %arg3: tensor<4xf32>) {
    "tf_device.cluster"() ({
      %4 = "tf.ReadVariableOp"(%arg1) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      %5 = "tf.Mul"(%arg2, %arg3) : (tensor<f32>, tensor<4xf32>) -> tensor<4xf32>
      %6 = "tf.Sqrt"(%4) : (tensor<4xf32>) -> tensor<4xf32>
      %7 = "tf.Div"(%5, %6) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      %8 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      %9 = "tf.Sub"(%8, %7) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      "tf.AssignVariableOp"(%arg0, %9) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
