// passes: fold-and-merge
// Adding zero changes -0.0, multiplying flushes denormals, and Exp differs between devices.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>, tensor<f32>) {
  %z = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %n = "tf.Const"() {value = dense<-0.0> : tensor<f32>} : () -> tensor<f32>
  %o = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %a = "tf.AddV2"(%x, %z) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %m = "tf.Mul"(%a, %o) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %e = "tf.Exp"(%o) : (tensor<f32>) -> tensor<f32>
  return %m, %e, %n : tensor<4xf32>, tensor<f32>, tensor<f32>
}
// ----- unchanged
