// passes: check-clusters
// The length of the range is an input of the step.
func.func @main(%n: tensor<i32>) -> tensor<?xi32> {
  %out = "tf_device.cluster"() ({
    %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %one = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %end = "tf.AddV2"(%n, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %y = "tf.Range"(%zero, %end, %one) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<?xi32>
    tf_device.return %y : tensor<?xi32>
  }) : () -> tensor<?xi32>
  return %out : tensor<?xi32>
}
// ----- rejected: not-constant
