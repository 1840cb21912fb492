// passes: tf-region-control-flow-to-functional
func.func @main(%x: tensor<f32>, %limit: tensor<f32>) -> tensor<f32> {
  %one = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %y = "tf.WhileRegion"(%x) ({
  ^bb0(%a: tensor<f32>):
    %more = "tf.Less"(%a, %limit) : (tensor<f32>, tensor<f32>) -> tensor<i1>
    "tf.Yield"(%more, %a) : (tensor<i1>, tensor<f32>) -> ()
  }, {
  ^bb0(%b: tensor<f32>):
    %next = "tf.AddV2"(%b, %one) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "tf.Yield"(%next) : (tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- expected
module {
  func.func private @tf.WhileRegion_body(%b: tensor<f32>, %arg1: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %one = "tf.Const"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
    %next = "tf.AddV2"(%b, %one) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %next, %arg1 : tensor<f32>, tensor<f32>
  }
  func.func private @tf.WhileRegion_cond(%a: tensor<f32>, %arg1: tensor<f32>) -> tensor<i1> {
    %more = "tf.Less"(%a, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<i1>
    return %more : tensor<i1>
  }
  func.func @main(%x: tensor<f32>, %limit: tensor<f32>) -> tensor<f32> {
    %one = "tf.Const"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
    %y:2 = "tf.While"(%x, %limit) <{body = @tf.WhileRegion_body, cond = @tf.WhileRegion_cond, is_stateless = true, parallel_iterations = 10 : i64}> {_xla_propagate_compile_time_consts = true} : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
    return %y#0 : tensor<f32>
  }
}
