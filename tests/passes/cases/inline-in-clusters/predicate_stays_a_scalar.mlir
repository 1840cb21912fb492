// passes: inline-in-clusters
func.func @main(%p: tensor<*xi1>, %x: tensor<f32>) -> tensor<f32> {
  %step = "tf_device.cluster"() ({
    %same = "tf.PartitionedCall"(%p) {f = @same} : (tensor<*xi1>) -> tensor<i1>
    %again = "tf.PartitionedCall"(%same) {f = @same} : (tensor<i1>) -> tensor<i1>
    %if = "tf.If"(%again, %x) {then_branch = @skip, else_branch = @skip, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
    tf_device.return %if : tensor<f32>
  }) : () -> tensor<f32>
  return %step : tensor<f32>
}
func.func private @same(%p: tensor<i1>) -> tensor<i1> {
  return %p : tensor<i1>
}
func.func private @skip(%x: tensor<f32>) -> tensor<f32> {
  return %x : tensor<f32>
}
// ----- expected
module {
  func.func @main(%p: tensor<*xi1>, %x: tensor<f32>) -> tensor<f32> {
    %step = "tf_device.cluster"() ({
      %if_Cast = "tf.Cast"(%p) <{Truncate = false}> : (tensor<*xi1>) -> tensor<i1>
      %if = "tf.IfRegion"(%if_Cast) <{_else_func_name = "skip", _then_func_name = "skip", is_stateless = true}> ({
        "tf.Yield"(%x) : (tensor<f32>) -> ()
      }, {
        "tf.Yield"(%x) : (tensor<f32>) -> ()
      }) : (tensor<i1>) -> tensor<f32>
      tf_device.return %if : tensor<f32>
    }) : () -> tensor<f32>
    return %step : tensor<f32>
  }
}
