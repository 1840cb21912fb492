// passes: inline-in-clusters
func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %host = func.call @layer(%x) : (tensor<f32>) -> tensor<f32>
  %step = "tf_device.cluster"() ({
    %if = "tf.If"(%p, %host) {then_branch = @layer, else_branch = @skip, is_stateless = true} : (tensor<i1>, tensor<f32>) -> tensor<f32>
    tf_device.return %if : tensor<f32>
  }) : () -> tensor<f32>
  return %step : tensor<f32>
}
func.func private @layer(%x: tensor<f32>) -> tensor<f32> {
  %relu = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
  return %relu : tensor<f32>
}
func.func private @skip(%x: tensor<f32>) -> tensor<f32> {
  return %x : tensor<f32>
}
// ----- expected
module {
  func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
    %host = "func.call"(%x) <{callee = @layer}> : (tensor<f32>) -> tensor<f32>
    %step = "tf_device.cluster"() ({
      %if = "tf.IfRegion"(%p) <{_else_func_name = "skip", _then_func_name = "layer", is_stateless = true}> ({
        %if_relu = "tf.Relu"(%host) : (tensor<f32>) -> tensor<f32>
        "tf.Yield"(%if_relu) : (tensor<f32>) -> ()
      }, {
        "tf.Yield"(%host) : (tensor<f32>) -> ()
      }) : (tensor<i1>) -> tensor<f32>
      tf_device.return %if : tensor<f32>
    }) : () -> tensor<f32>
    return %step : tensor<f32>
  }
  func.func private @layer(%x: tensor<f32>) -> tensor<f32> {
    %relu = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
    return %relu : tensor<f32>
  }
}
