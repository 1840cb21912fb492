// passes: fold-and-merge
// An index out of range takes the last branch.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %no = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  %far = "tf.Const"() {value = dense<7> : tensor<i32>} : () -> tensor<i32>
  %a = "tf.IfRegion"(%no) ({
    %t = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%t) : (tensor<4xf32>) -> ()
  }, {
    %e = "tf.Cos"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%e) : (tensor<4xf32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> tensor<4xf32>
  %b = "tf.CaseRegion"(%far) ({
    "tf.Yield"(%a) : (tensor<4xf32>) -> ()
  }, {
    %l = "tf.Neg"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%l) : (tensor<4xf32>) -> ()
  }) {is_stateless = true} : (tensor<i32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %no = "tf.Const"() <{value = dense<false> : tensor<i1>}> : () -> tensor<i1>
  %far = "tf.Const"() <{value = dense<7> : tensor<i32>}> : () -> tensor<i32>
  %e = "tf.Cos"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %l = "tf.Neg"(%e) : (tensor<4xf32>) -> tensor<4xf32>
  return %l : tensor<4xf32>
}
