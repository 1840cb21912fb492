// passes: fold-and-merge
// An op that fails when it runs stays.
func.func @main() -> (tensor<i32>) {
  %z = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %d = "tf.FloorDiv"(%z, %z) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %d : tensor<i32>
}
// ----- unchanged
