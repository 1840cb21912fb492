// passes: tf-device-decompose-resource-ops-in-cluster
// Ops whose shapes, dtypes or inputs are wrong stay whole, with nothing left beside them.
func.func @main(%var: tensor<!tf_type.resource<tensor<4xf32>>>, %m: tensor<!tf_type.resource<tensor<4xf32>>>, %lr: tensor<f32>, %grad: tensor<3xf32>, %mu: tensor<f32>, %count: tensor<4xi32>) {
  "tf_device.cluster"() ({
    "tf.ResourceApplyMomentum"(%var, %m, %lr, %grad, %mu) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<f32>, tensor<3xf32>, tensor<f32>) -> ()
    "tf.AssignAddVariableOp"(%var, %count) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xi32>) -> ()
    "tf.ResourceApplyAdamWithAmsgrad"(%var, %m) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- unchanged
