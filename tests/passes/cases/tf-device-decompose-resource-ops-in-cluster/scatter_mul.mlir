// passes: tf-device-decompose-resource-ops-in-cluster
// A row that is named twice is multiplied twice.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %rows: tensor<2xi32>, %x: tensor<2xf32>) {
  "tf_device.cluster"() ({
    "tf.ResourceScatterMul"(%var, %rows, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<2xi32>, tensor<2xf32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<2xi32>, %arg2: tensor<2xf32>) {
    "tf_device.cluster"() ({
      %3 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      %4 = "tf.Const"() <{value = dense<4> : tensor<i64>}> : () -> tensor<i64>
      %5 = "tf.UnsortedSegmentProd"(%arg2, %arg1, %4) : (tensor<2xf32>, tensor<2xi32>, tensor<i64>) -> tensor<4xf32>
      %6 = "tf.Mul"(%3, %5) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      "tf.AssignVariableOp"(%arg0, %6) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
