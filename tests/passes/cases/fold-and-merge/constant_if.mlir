// passes: fold-and-merge
// A functional If becomes a call.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %yes = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
  %y = "tf.If"(%yes, %x) {else_branch = @no, is_stateless = true, then_branch = @yes} : (tensor<i1>, tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
func.func private @yes(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %y = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
func.func private @no(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  return %x : tensor<4xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %yes = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %y = "tf.StatefulPartitionedCall"(%x) <{config = "", config_proto = "", executor_type = "", f = @yes}> : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
func.func private @yes(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
func.func private @no(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
