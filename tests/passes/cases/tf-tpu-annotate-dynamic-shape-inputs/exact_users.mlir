// passes: tf-tpu-annotate-dynamic-shape-inputs
// The returns keep the types that they had.
func.func @main(%x: tensor<8xi32>, %y: tensor<8xi32>) -> tensor<?xi32> {
  %host:2 = "tf_device.launch"() ({
    %ids = "tf.TPUAnnotateTensorsWithDynamicShape"(%x) : (tensor<8xi32>) -> tensor<?xi32>
    tf_device.return %y, %ids : tensor<8xi32>, tensor<?xi32>
  }) {device = "CPU:0"} : () -> (tensor<8xi32>, tensor<?xi32>)
  %out = "tf_device.cluster_func"(%host#0, %host#1) {_replication_info = "step", func = @step} : (tensor<8xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %host#1 : tensor<?xi32>
}
func.func private @step(%plain: tensor<8xi32>, %ids: tensor<?xi32>) -> tensor<?xi32> {
  return %ids : tensor<?xi32>
}
// ----- expected
module {
  func.func @main(%x: tensor<8xi32>, %y: tensor<8xi32>) -> tensor<?xi32> {
    %host:2 = "tf_device.launch"() <{device = "CPU:0"}> ({
      tf_device.return %y, %x : tensor<8xi32>, tensor<8xi32>
    }) : () -> (tensor<8xi32>, tensor<8xi32>)
    %out = "tf_device.cluster_func"(%host#0, %host#1) <{func = @step}> {_dynamic_arg_index = [1 : i32], _replication_info = "step"} : (tensor<8xi32>, tensor<8xi32>) -> tensor<?xi32>
    %host_Cast = "tf.Cast"(%host#1) <{Truncate = false}> : (tensor<8xi32>) -> tensor<?xi32>
    return %host_Cast : tensor<?xi32>
  }
  func.func private @step(%plain: tensor<8xi32>, %ids: tensor<?xi32, #mhlo.type_extensions<bounds = [8]>>) -> tensor<?xi32> {
    %2 = "tf.Cast"(%ids) <{Truncate = false}> : (tensor<?xi32, #mhlo.type_extensions<bounds = [8]>>) -> tensor<?xi32>
    return %2 : tensor<?xi32>
  }
}
