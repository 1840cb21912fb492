// passes: tf-region-control-flow-to-functional
func.func @main(%p: tensor<i1>, %x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %z = "tf.IfRegion"(%p) ({
    %sum = "tf.AddV2"(%x, %y) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.Yield"(%sum) : (tensor<f32>) -> ()
  }, {
    "tf.Yield"(%y) : (tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> tensor<f32>
  return %z : tensor<f32>
}
// ----- expected
module {
  func.func private @tf.IfRegion_else(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
    return %arg1 : tensor<f32>
  }
  func.func private @tf.IfRegion_then(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
    %sum = "tf.AddV2"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %sum : tensor<f32>
  }
  func.func @main(%p: tensor<i1>, %x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
    %z = "tf.If"(%p, %x, %y) <{else_branch = @tf.IfRegion_else, is_stateless = true, then_branch = @tf.IfRegion_then}> {_xla_propagate_compile_time_consts = true} : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
    return %z : tensor<f32>
  }
}
