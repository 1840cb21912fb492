// passes: tf-guarantee-all-funcs-one-use
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = func.call @layer(%x) : (tensor<f32>) -> tensor<f32>
  %b = func.call @layer(%a) : (tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}
func.func private @layer(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a = "func.call"(%x) <{callee = @layer}> : (tensor<f32>) -> tensor<f32>
    %b = "func.call"(%a) <{callee = @layer_1}> : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
  func.func private @layer(%x: tensor<f32>) -> tensor<f32> {
    %y = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
    return %y : tensor<f32>
  }
  func.func private @layer_1(%x: tensor<f32>) -> tensor<f32> {
    %y = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
    return %y : tensor<f32>
  }
}
