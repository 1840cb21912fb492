// passes: tf-tpu-annotate-dynamic-shape-inputs
// The compile op will be given the padded size when the graph runs.
func.func @main(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %host:2 = "tf_device.launch"() ({
    %ids = "tf.TPUAnnotateTensorsWithDynamicShape"(%x) : (tensor<?xi32>) -> tensor<?xi32>
    tf_device.return %y, %ids : tensor<?xi32>, tensor<?xi32>
  }) {device = "CPU:0"} : () -> (tensor<?xi32>, tensor<?xi32>)
  %out = "tf_device.cluster_func"(%host#0, %host#1) {_replication_info = "step", func = @step} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %out : tensor<?xi32>
}
func.func private @step(%plain: tensor<?xi32>, %ids: tensor<?xi32>) -> tensor<?xi32> {
  return %ids : tensor<?xi32>
}
// ----- expected
module {
  func.func @main(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
    %host:2 = "tf_device.launch"() <{device = "CPU:0"}> ({
      tf_device.return %y, %x : tensor<?xi32>, tensor<?xi32>
    }) : () -> (tensor<?xi32>, tensor<?xi32>)
    %out = "tf_device.cluster_func"(%host#0, %host#1) <{func = @step}> {_dynamic_arg_index = [1 : i32], _replication_info = "step"} : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    return %out : tensor<?xi32>
  }
  func.func private @step(%plain: tensor<?xi32>, %ids: tensor<?xi32>) -> tensor<?xi32> {
    return %ids : tensor<?xi32>
  }
}
