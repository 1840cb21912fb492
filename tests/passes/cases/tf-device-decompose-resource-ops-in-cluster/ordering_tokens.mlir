// passes: tf-device-decompose-resource-ops-in-cluster
// No token stays in the cluster. The host's collective keeps its own.
func.func @main(%x: tensor<4xf32>, %k: tensor<i32>, %t: tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32> {
  %h = "tf.CollectiveReduceV2"(%x, %k, %k, %k, %t) {merge_op = "Add", final_op = "Id", Nordering_token = 1} : (tensor<4xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %out = "tf_device.cluster"() ({
    %a = "tf.CollectiveReduceV2"(%h, %k, %k, %k, %t, %t) {merge_op = "Add", final_op = "Id", Nordering_token = 2} : (tensor<4xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %y = "tf.CollectiveGatherV2"(%a, %k, %k, %k, %t) {Nordering_token = 1} : (tensor<4xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>, %k: tensor<i32>, %t: tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32> {
    %h = "tf.CollectiveReduceV2"(%x, %k, %k, %k, %t) <{final_op = "Id", merge_op = "Add"}> {Nordering_token = 1 : i64} : (tensor<4xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    %out = "tf_device.cluster"() ({
      %a = "tf.CollectiveReduceV2"(%h, %k, %k, %k) <{final_op = "Id", merge_op = "Add"}> : (tensor<4xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xf32>
      %y = "tf.CollectiveGatherV2"(%a, %k, %k, %k) : (tensor<4xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<4xf32>
      tf_device.return %y : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %out : tensor<4xf32>
  }
}
