// passes: fold-and-merge
// Each of these may change its operand, or fail.
func.func @main(%x: tensor<2x2xf32>, %d: tensor<?xf32>, %s: tensor<1xi32>, %n: tensor<i32>) -> (tensor<2x2xf32>, tensor<?xf32>, tensor<4xf32>, tensor<2x2xbf16>, tensor<2xi32>, tensor<2x2xf32>) {
  %swap = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %zeros = "tf.Const"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %a = "tf.Transpose"(%x, %swap) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %b = "tf.BroadcastTo"(%d, %s) : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %c = "tf.EnsureShape"(%d) {shape = #tf_type.shape<4>} : (tensor<?xf32>) -> tensor<4xf32>
  %e = "tf.Cast"(%x) : (tensor<2x2xf32>) -> tensor<2x2xbf16>
  %f = "tf.AddV2"(%n, %zeros) : (tensor<i32>, tensor<2xi32>) -> tensor<2xi32>
  %g = "tf.Sub"(%zeros, %f) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %h = "tf.CheckNumerics"(%x) {message = "x"} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %a, %b, %c, %e, %g, %h : tensor<2x2xf32>, tensor<?xf32>, tensor<4xf32>, tensor<2x2xbf16>, tensor<2xi32>, tensor<2x2xf32>
}
// ----- unchanged
