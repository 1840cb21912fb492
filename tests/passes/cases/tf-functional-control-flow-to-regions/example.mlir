// passes: tf-functional-control-flow-to-regions
func.func private @double(tensor<f32>) -> tensor<f32>
func.func private @halve(tensor<f32>) -> tensor<f32>
func.func @main(%n: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.If"(%n, %x) {then_branch = @double, else_branch = @halve, is_stateless = true} : (tensor<i32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- expected
module {
  func.func private @double(tensor<f32>) -> tensor<f32>
  func.func private @halve(tensor<f32>) -> tensor<f32>
  func.func @main(%n: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
    %y_ToBool = "tf.ToBool"(%n) : (tensor<i32>) -> tensor<i1>
    %y = "tf.IfRegion"(%y_ToBool) <{_else_func_name = "halve", _then_func_name = "double", is_stateless = true}> ({
      %y_call = "func.call"(%x) <{callee = @double}> : (tensor<f32>) -> tensor<f32>
      "tf.Yield"(%y_call) : (tensor<f32>) -> ()
    }, {
      %y_call_5 = "func.call"(%x) <{callee = @halve}> : (tensor<f32>) -> tensor<f32>
      "tf.Yield"(%y_call_5) : (tensor<f32>) -> ()
    }) : (tensor<i1>) -> tensor<f32>
    return %y : tensor<f32>
  }
}
