// passes: fold-and-merge
// None of these ops changes its operand.
func.func @main(%x: tensor<2x2xf32>, %n: tensor<1xi32>) -> (tensor<2x2xf32>, tensor<1xi32>) {
  %one = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %same = "tf.Const"() {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %two = "tf.Const"() {value = dense<2> : tensor<2xi32>} : () -> tensor<2xi32>
  %none = "tf.Const"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
  %yes = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %a = "tf.Identity"(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %b = "tf.Cast"(%a) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %c = "tf.Tile"(%b, %one) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %d = "tf.Transpose"(%c, %same) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %e = "tf.BroadcastTo"(%d, %two) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %f = "tf.Sum"(%e, %none) : (tensor<2x2xf32>, tensor<0xi32>) -> tensor<2x2xf32>
  %g = "tf.EnsureShape"(%f) {shape = #tf_type.shape<?x2>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %h = "tf.AddN"(%g) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %other = "tf.Neg"(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %i = "tf.SelectV2"(%yes, %h, %other) : (tensor<i1>, tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %m = "tf.AddV2"(%zero, %n) : (tensor<i32>, tensor<1xi32>) -> tensor<1xi32>
  return %i, %m : tensor<2x2xf32>, tensor<1xi32>
}
// ----- expected
func.func @main(%x: tensor<2x2xf32>, %n: tensor<1xi32>) -> (tensor<2x2xf32>, tensor<1xi32>) {
  %one = "tf.Const"() <{value = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
  %same = "tf.Const"() <{value = dense<[0, 1]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %two = "tf.Const"() <{value = dense<2> : tensor<2xi32>}> : () -> tensor<2xi32>
  %none = "tf.Const"() <{value = dense<> : tensor<0xi32>}> : () -> tensor<0xi32>
  %yes = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %zero = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %other = "tf.Neg"(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %x, %n : tensor<2x2xf32>, tensor<1xi32>
}
