// passes: fake-quant-to-tfl
// 255 steps of 0.25 span the bounds, and zero is the fourth step.
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %min = "tf.Const"() {value = dense<-1.0> : tensor<f32>} : () -> tensor<f32>
  %max = "tf.Const"() {value = dense<62.75> : tensor<f32>} : () -> tensor<f32>
  %y = "tf.FakeQuantWithMinMaxVars"(%x, %min, %max) : (tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
    %min = "tf.Const"() <{value = dense<-1.0> : tensor<f32>}> : () -> tensor<f32>
    %max = "tf.Const"() <{value = dense<62.75> : tensor<f32>}> : () -> tensor<f32>
    %y_quantize = "tfl.quantize"(%x) <{qtype = tensor<8x!quant.uniform<u8:f32, 2.5000000000000000e-01:4>>}> : (tensor<8xf32>) -> tensor<8x!quant.uniform<u8:f32, 2.5000000000000000e-01:4>> loc("y")
    %y = "tfl.dequantize"(%y_quantize) : (tensor<8x!quant.uniform<u8:f32, 2.5000000000000000e-01:4>>) -> tensor<8xf32>
    return %y : tensor<8xf32>
  }
}
