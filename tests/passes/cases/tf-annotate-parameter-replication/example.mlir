// passes: tf-annotate-parameter-replication
// All replicas read one variable, and each has its own input.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %a: tensor<4xf32>, %b: tensor<4xf32>) {
  tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
    %w = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
    "tf_device.cluster_func"(%w, %x) {func = @step} : (tensor<4xf32>, tensor<4xf32>) -> ()
    tf_device.return
  }
  return
}
func.func private @step(%w: tensor<4xf32>, %x: tensor<4xf32>) {
  return
}
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %a: tensor<4xf32>, %b: tensor<4xf32>) {
    tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
      %w = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      "tf_device.cluster_func"(%w, %x) <{func = @step}> : (tensor<4xf32>, tensor<4xf32>) -> ()
      tf_device.return
    }
    return
  }
  func.func private @step(%w: tensor<4xf32> {mhlo.is_same_data_across_replicas = true}, %x: tensor<4xf32>) {
    return
  }
}
