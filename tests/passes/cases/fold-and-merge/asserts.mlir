// passes: fold-and-merge
// Only the assert that always holds goes.
func.func @main(%p: tensor<i1>) -> (tensor<i1>) {
  %yes = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %no = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
  "tf.Assert"(%yes, %p) : (tensor<i1>, tensor<i1>) -> ()
  "tf.Assert"(%no, %p) : (tensor<i1>, tensor<i1>) -> ()
  "tf.Assert"(%p, %p) : (tensor<i1>, tensor<i1>) -> ()
  return %p : tensor<i1>
}
// ----- expected
func.func @main(%p: tensor<i1>) -> tensor<i1> {
  %yes = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %no = "tf.Const"() <{value = dense<false> : tensor<i1>}> : () -> tensor<i1>
  "tf.Assert"(%no, %p) : (tensor<i1>, tensor<i1>) -> ()
  "tf.Assert"(%p, %p) : (tensor<i1>, tensor<i1>) -> ()
  return %p : tensor<i1>
}
