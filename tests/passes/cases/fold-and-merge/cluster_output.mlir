// passes: fold-and-merge
// A marker needs an op of its cluster, and a constant is none.
func.func @main() -> (tensor<i32>) {
  %one = "tf.Const"() {_tpu_replicate = "c", value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %out = "tf.Identity"(%one) {_tpu_replicate = "c"} : (tensor<i32>) -> tensor<i32>
  %y = "tf.TPUReplicatedOutput"(%out) : (tensor<i32>) -> tensor<i32>
  return %y : tensor<i32>
}
// ----- unchanged
