// passes: tf-functional-control-flow-to-regions{allow-passthrough-args}
func.func private @test(tensor<f32>) -> tensor<*xi1>
func.func private @step(tensor<*xf32>) -> tensor<*xf32>
func.func @main(%n: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.While"(%x) {cond = @test, body = @step, is_stateless = false, parallel_iterations = 3, _note = 1, T = [f32]} : (tensor<f32>) -> tensor<f32>
  %z = "tf.Case"(%n, %y) {branches = [@step, @step], is_stateless = true, device = "/CPU:0"} : (tensor<i32>, tensor<f32>) -> tensor<f32>
  return %z : tensor<f32>
}
// ----- expected
module {
  func.func private @test(tensor<f32>) -> tensor<*xi1>
  func.func private @step(tensor<*xf32>) -> tensor<*xf32>
  func.func @main(%n: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
    %y = "tf.WhileRegion"(%x) <{is_stateless = false, parallel_iterations = 3 : i64}> ({
    ^bb0(%arg0: tensor<f32>):
      %y_call = "func.call"(%arg0) <{callee = @test}> : (tensor<f32>) -> tensor<*xi1>
      %y_ToBool = "tf.ToBool"(%y_call) : (tensor<*xi1>) -> tensor<i1>
      "tf.Yield"(%y_ToBool, %arg0) : (tensor<i1>, tensor<f32>) -> ()
    }, {
    ^bb0(%arg0_6: tensor<*xf32>):
      %y_call_7 = "func.call"(%arg0_6) <{callee = @step}> : (tensor<*xf32>) -> tensor<*xf32>
      "tf.Yield"(%y_call_7) : (tensor<*xf32>) -> ()
    }) {_note = 1 : i64} : (tensor<f32>) -> tensor<f32>
    %z = "tf.CaseRegion"(%n) <{is_stateless = true}> ({
      %z_Cast = "tf.Cast"(%y) <{Truncate = false}> : (tensor<f32>) -> tensor<*xf32>
      %z_call = "func.call"(%z_Cast) <{callee = @step}> : (tensor<*xf32>) -> tensor<*xf32>
      "tf.Yield"(%z_call) : (tensor<*xf32>) -> ()
    }, {
      %z_Cast_11 = "tf.Cast"(%y) <{Truncate = false}> : (tensor<f32>) -> tensor<*xf32>
      %z_call_12 = "func.call"(%z_Cast_11) <{callee = @step}> : (tensor<*xf32>) -> tensor<*xf32>
      "tf.Yield"(%z_call_12) : (tensor<*xf32>) -> ()
    }) {device = "/CPU:0"} : (tensor<i32>) -> tensor<f32>
    return %z : tensor<f32>
  }
}
