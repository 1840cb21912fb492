// passes: fake-quant-to-tfl
// One bound is only known at run time, and equal bounds have no scale.
func.func @main(%x: tensor<8xf32>, %max: tensor<f32>) -> tensor<8xf32> {
  %min = "tf.Const"() {value = dense<-1.0> : tensor<f32>} : () -> tensor<f32>
  %y = "tf.FakeQuantWithMinMaxVars"(%x, %min, %max) : (tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  %z = "tf.FakeQuantWithMinMaxVars"(%y, %min, %min) : (tensor<8xf32>, tensor<f32>, tensor<f32>) -> tensor<8xf32>
  return %z : tensor<8xf32>
}
// ----- unchanged
