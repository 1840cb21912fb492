// passes: tf-device-decompose-resource-ops-in-cluster
// No cluster reaches these functions.
func.func @main(%counter: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf.StatefulPartitionedCall"(%counter, %step) {config = "", config_proto = "", executor_type = "", f = @outer} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf_device.cluster"() ({
    tf_device.return
  }) : () -> ()
  return
}
func.func private @outer(%counter: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf.StatefulPartitionedCall"(%counter, %step) {config = "", config_proto = "", executor_type = "", f = @inner} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
func.func private @inner(%counter: tensor<!tf_type.resource<tensor<4xf32>>>, %step: tensor<4xf32>) {
  "tf.AssignAddVariableOp"(%counter, %step) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
// ----- unchanged
